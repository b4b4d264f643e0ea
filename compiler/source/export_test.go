package source

// Encodings lets the tests list the supported encodings.
var Encodings = encodings
