package syntax

// RunesByName lets the tests list every name that "\N{...}" knows.
var RunesByName = runesByName
