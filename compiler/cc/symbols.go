package cc

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// tidySymbols leaves only functions in the symbol table of an ELF executable. Profilers need no more,
// and the symbols of constants would be a sixth of the file.
func (o Options) tidySymbols(path string, rename func(symbol string) string) error {
	if o.Platform.OS != "linux" || rename == nil {
		return nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(o.Dir, path)
	}
	image, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return err
	}
	table := slices.IndexFunc(file.Sections, func(s *elf.Section) bool { return s.Type == elf.SHT_SYMTAB })
	if table < 0 { // the user's options stripped it
		return nil
	}
	symbols, err := file.Symbols()
	if err != nil {
		return err
	}
	entries, names := []elf.Sym64{{}}, []byte{0}
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Section != elf.SHN_UNDEF {
			entries = append(entries, elf.Sym64{
				Name: uint32(len(names)), Info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_FUNC),
				Shndx: uint16(symbol.Section), Value: symbol.Value, Size: symbol.Size,
			})
			names = append(append(names, rename(symbol.Name)...), 0)
		}
	}
	encoded, err := binary.Append(nil, file.ByteOrder, entries)
	if err != nil {
		return err
	}
	image, err = replaceSections(image, file.ByteOrder, map[int][]byte{table: encoded, int(file.Sections[table].Link): names})
	if err != nil {
		return err
	}
	// A process forked meanwhile would hold the file open for writing, and then nobody could run it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, image, 0) // the file exists, and keeps its mode
}

// replaceSections gives new contents to sections that are not loaded, and lays all of those out again.
func replaceSections(image []byte, order binary.ByteOrder, contents map[int][]byte) ([]byte, error) {
	var header elf.Header64
	if _, err := binary.Decode(image, order, &header); err != nil {
		return nil, err
	}
	sections := make([]elf.Section64, header.Shnum)
	if _, err := binary.Decode(image[header.Shoff:], order, sections); err != nil {
		return nil, err
	}
	var end uint64
	for _, s := range sections {
		if elf.SectionFlag(s.Flags)&elf.SHF_ALLOC != 0 && elf.SectionType(s.Type) != elf.SHT_NOBITS {
			end = max(end, s.Off+s.Size)
		}
	}
	result := slices.Clone(image[:end])
	align := func(to uint64) uint64 {
		result = append(result, make([]byte, -uint64(len(result))&(max(to, 1)-1))...)
		return uint64(len(result))
	}
	for i := 1; i < len(sections); i++ {
		s := &sections[i]
		if elf.SectionFlag(s.Flags)&elf.SHF_ALLOC != 0 {
			continue
		}
		content, isNew := contents[i]
		if !isNew {
			content = image[s.Off:][:s.Size]
		}
		s.Off, s.Size = align(s.Addralign), uint64(len(content))
		if result = append(result, content...); elf.SectionType(s.Type) == elf.SHT_SYMTAB {
			s.Info = uint32(len(content) / elf.Sym64Size) // the number of local symbols
		}
	}
	header.Shoff = align(8)
	if _, err := binary.Encode(result, order, header); err != nil {
		return nil, err
	}
	return binary.Append(result, order, sections)
}
