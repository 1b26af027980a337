package compile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-cugl/cugl/internal/driver"
)

var (
	ptxHeader = regexp.MustCompile(`(?m)^\s*\.version\s+\d+\.\d+\s+\.target\s`)
	ptxEntry  = regexp.MustCompile(`\.entry\s+([\w$]+)\s*(?:\(([^)]*)\))?`)
	ptxParam  = regexp.MustCompile(`\.param\s+(?:\.align\s+(\d+)\s+)?\.([usbf])(8|16|32|64)[^,\[]*(?:\[(\d+)\])?`)
)

// IsPTX reports whether text is PTX rather than source.
func IsPTX(text string) bool { return ptxHeader.MatchString(blankComments(text)) }

// IsCubin reports whether data is compiled machine code.
func IsCubin(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// PTXSignatures reads the layouts of every kernel.
func PTXSignatures(ptx string) []Signature {
	var kernels []Signature
	for _, entry := range ptxEntry.FindAllStringSubmatch(blankComments(ptx), -1) {
		k := Signature{Name: demangle(entry[1]), Entry: entry[1]}
		for _, m := range ptxParam.FindAllStringSubmatch(entry[2], -1) {
			bits, _ := strconv.Atoi(m[3])
			layout := driver.Layout{Size: bits / 8, Align: bits / 8}
			switch count, err := strconv.Atoi(m[4]); {
			case err == nil:
				layout.Size *= count
			case m[2] == "f":
				layout.Class = driver.Float
			case m[2] != "b":
				layout.Class = driver.Integer
			}
			if align, err := strconv.Atoi(m[1]); err == nil && align > 0 {
				layout.Align = align
			}
			k.Params = append(k.Params, Param{Layout: layout})
		}
		kernels = append(kernels, k)
	}
	return kernels
}

// demangle gives the plain name of a C++ function that is not a template.
func demangle(entry string) string {
	rest, mangled := strings.CutPrefix(entry, "_Z")
	rest, nested := strings.CutPrefix(rest, "N")
	name := entry
	for more := mangled; more; more = nested {
		rest = strings.TrimPrefix(rest, "L")
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		n, err := strconv.Atoi(rest[:digits])
		if err != nil || n > len(rest)-digits {
			break
		}
		name, rest = rest[digits:digits+n], rest[digits+n:]
	}
	if strings.HasPrefix(rest, "I") {
		return entry
	}
	return name
}

// CubinSignatures reads the parameter sizes and offsets of every kernel.
func CubinSignatures(cubin []byte) ([]Signature, error) {
	// Before CUDA 13 the toolkit's release stands where package elf wants the format's.
	const versionOffset = 20
	if cubin = bytes.Clone(cubin); len(cubin) >= versionOffset+4 {
		binary.LittleEndian.PutUint32(cubin[versionOffset:], uint32(elf.EV_CURRENT))
	}
	file, err := elf.NewFile(bytes.NewReader(cubin))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFormat, err)
	}
	if file.Machine != elf.EM_CUDA {
		return nil, fmt.Errorf("%w: an ELF file for %v, not a cubin", ErrFormat, file.Machine)
	}
	var kernels []Signature
	for _, section := range file.Sections {
		entry, ok := strings.CutPrefix(section.Name, ".nv.info.")
		if !ok {
			continue
		}
		records, err := section.Data()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrFormat, err)
		}
		kernels = append(kernels, Signature{Name: demangle(entry), Entry: entry, Params: cubinParams(records)})
	}
	return kernels, nil
}

// cubinParams reads records of a format byte, an attribute byte and 16 bits
// that are either the value or the length of what follows.
func cubinParams(records []byte) []Param {
	const sized, parameter, largeParameter = 4, 0x17, 0x45
	var params []Param
	le := binary.LittleEndian
	for len(records) >= 4 {
		format, attribute, length := records[0], records[1], int(le.Uint16(records[2:]))
		if records = records[4:]; format != sized {
			continue
		}
		if length > len(records) {
			break
		}
		if (attribute == parameter || attribute == largeParameter) && length == 12 {
			ordinal, offset, size := int(le.Uint16(records[4:])), int(le.Uint16(records[6:])), int(le.Uint32(records[8:])>>18)
			if attribute == largeParameter {
				size = int(le.Uint16(records[8:]))
			}
			params = append(params, make([]Param, max(ordinal+1-len(params), 0))...)
			// The offset's lowest bit is an alignment that reproduces it.
			params[ordinal].Layout = driver.Layout{Size: size, Align: max(offset&-offset, 1)}
		}
		records = records[length:]
	}
	return params
}

var (
	ptxVariable = regexp.MustCompile(`(?m)^\.(?:global|const) \.align \d+ \.\w+ ([\w$]+).*;\n`)
	ptxName     = regexp.MustCompile(`[A-Za-z_$][\w$]*`)
)

// withoutUnusedTables drops the variables that only a header names. cuRAND's take a megabyte.
func withoutUnusedTables(ptx, source string) string {
	uses := map[string]int{}
	for _, name := range ptxName.FindAllString(ptx+source, -1) {
		uses[name]++
	}
	return ptxVariable.ReplaceAllStringFunc(ptx, func(line string) string {
		if uses[ptxVariable.FindStringSubmatch(line)[1]] == 1 {
			return ""
		}
		return line
	})
}

var (
	ptxExtern   = regexp.MustCompile(`(?m)^\.extern \.func\s+(?:\([^)]*\)\s*)?([\w$]+)`)
	driversName = regexp.MustCompile(`^(vprintf|malloc|free|__\w+|cuda[A-Z]\w+)$`)
	// What the assembler says of such a function, where NVRTC makes a cubin.
	unresolvedFunction = regexp.MustCompile(`Unresolved extern function '(\w+)'`)
)

// undefinedFunction names one that the driver would miss as it loads the PTX, if there is any.
func undefinedFunction(ptx string) string {
	for _, m := range ptxExtern.FindAllStringSubmatch(ptx, -1) {
		if !driversName.MatchString(m[1]) {
			return declarationOf(m[1])
		}
	}
	return ""
}
