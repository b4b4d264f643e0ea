package syntax

import (
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/runenames"
)

// runeNamed returns the character that has the given Unicode name or alias.
func runeNamed(name string) (rune, bool) {
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return 0, false
	}
	name = strings.ToUpper(name)
	if digits, ok := strings.CutPrefix(name, "CJK UNIFIED IDEOGRAPH-"); ok {
		number, err := strconv.ParseUint(digits, 16, 20)
		return rune(number), err == nil && digits[0] != '0' && strings.HasPrefix(runenames.Name(rune(number)), "<CJK")
	}
	r, ok := runesByName()[name]
	return r, ok
}

// runesByName is built on the first "\N{...}", which few files have.
var runesByName = sync.OnceValue(func() map[string]rune {
	names := make(map[string]rune, 1<<16)
	for _, planes := range [...][2]rune{{0, 0x20000}, {0x2F800, 0x30000}, {0xE0000, 0xE0200}} {
		for r := planes[0]; r < planes[1]; r++ {
			if name := runenames.Name(r); name != "" && name[0] != '<' {
				names[name] = r
			}
		}
	}
	addHangulSyllables(names)
	for first, run := range runeAliases() {
		for i, aliases := range strings.Split(run, ",") {
			for alias := range strings.SplitSeq(aliases, "/") {
				names[alias] = first + rune(i)
			}
		}
	}
	return names
})

// addHangulSyllables spells each syllable from its three letters, in the order of the code chart.
func addHangulSyllables(names map[string]rune) {
	r := '가'
	for lead := range strings.SplitSeq("G,GG,N,D,DD,R,M,B,BB,S,SS,,J,JJ,C,K,T,P,H", ",") {
		for vowel := range strings.SplitSeq("A,AE,YA,YAE,EO,E,YEO,YE,O,WA,WAE,OE,YO,U,WEO,WE,WI,YU,EU,YI,I", ",") {
			for tail := range strings.SplitSeq(",G,GG,GS,N,NJ,NH,D,L,LG,LM,LB,LS,LT,LP,LH,M,B,BS,S,SS,NG,J,C,K,T,P,H", ",") {
				names["HANGUL SYLLABLE "+lead+vowel+tail] = r
				r++
			}
		}
	}
}

// runeAliases lists the aliases of control and formatting characters, in runs from a first
// character. Commas separate characters, and slashes the aliases of one.
func runeAliases() map[rune]string {
	return map[rune]string{
		0x00: "NULL/NUL,START OF HEADING/SOH,START OF TEXT/STX,END OF TEXT/ETX,END OF TRANSMISSION/EOT," +
			"ENQUIRY/ENQ,ACKNOWLEDGE/ACK,ALERT/BEL,BACKSPACE/BS,CHARACTER TABULATION/HORIZONTAL TABULATION/HT/TAB," +
			"LINE FEED/NEW LINE/END OF LINE/LF/NL/EOL,LINE TABULATION/VERTICAL TABULATION/VT,FORM FEED/FF," +
			"CARRIAGE RETURN/CR,SHIFT OUT/SO,SHIFT IN/SI,DATA LINK ESCAPE/DLE,DEVICE CONTROL ONE/DC1," +
			"DEVICE CONTROL TWO/DC2,DEVICE CONTROL THREE/DC3,DEVICE CONTROL FOUR/DC4,NEGATIVE ACKNOWLEDGE/NAK," +
			"SYNCHRONOUS IDLE/SYN,END OF TRANSMISSION BLOCK/ETB,CANCEL/CAN,END OF MEDIUM/EOM/EM,SUBSTITUTE/SUB," +
			"ESCAPE/ESC,FILE SEPARATOR/FS,GROUP SEPARATOR/GS,RECORD SEPARATOR/RS,UNIT SEPARATOR/US,SP",
		0x7F:   "DELETE/DEL",
		0x85:   "NEXT LINE/NEL",
		0x9B:   "CONTROL SEQUENCE INTRODUCER/CSI,STRING TERMINATOR/ST,OPERATING SYSTEM COMMAND/OSC",
		0xA0:   "NBSP",
		0xAD:   "SHY",
		0x200B: "ZWSP,ZWNJ,ZWJ,LRM,RLM",
		0x202A: "LRE,RLE,PDF,LRO,RLO,NNBSP",
		0x2060: "WJ",
		0x2066: "LRI,RLI,FSI,PDI",
		0xFE0E: "VS15,VS16",
		0xFEFF: "BYTE ORDER MARK/BOM/ZWNBSP",
	}
}
