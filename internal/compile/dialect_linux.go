package compile

import (
	"regexp"
	"slices"
	"strings"
)

// The CPU device gives a source only the machinery that its words call for.
var (
	// As cugl_loaded.h's optional headers declare them.
	rareFunction = regexp.MustCompile(`template <int = 0> static inline [\w\s]+\s(\w+)\(`)
	warpFunction = regexp.MustCompile(`\b__(syncwarp|(shfl\w*|ballot|any|all|uni|match_\w+|reduce_\w+)_sync)\b`)
	// Code that can tell whether a warp's lanes are in step.
	asksForLanes = regexp.MustCompile(`\b(__activemask|coalesced_threads)\b`)
	volatileWord = regexp.MustCompile(`\bvolatile\b`)
	sharedWord   = regexp.MustCompile(`\bthread_local\b`) // as __shared__ expands
	// Assembly, and a thread's own variable.
	privateVolatile = regexp.MustCompile(`asm(__)?\s+volatile\b|[;{}(]\s*volatile(\s+\w+)+\s*=`)
	// A loop with no condition may jump back from several places, where lanes would not meet.
	endlessLoop = regexp.MustCompile(`\b(?:(for\s*\(\s*;\s*)|(while\s*\(\s*)(?:true|1))(?:(;\s*\))|(\s*\)))`)

	// A header written for NVRTC declares these itself, and must agree with the C library here.
	wideTypedef = regexp.MustCompile(`\b(typedef[ \t]+(?:(?:un)?signed[ \t]+)?long)[ \t]+long((?:[ \t]+int)?[ \t]+(?:u?int64|u?intptr|size|ptrdiff)_t[ \t]*;)`)
)

// cxxLockstep is what cugl_lockstep.h needs. Through -Wp the instruments are compiled in without their library.
var cxxLockstep = []string{
	"-Og", "-fno-reorder-blocks", "-fno-omit-frame-pointer", "-Wp,-fsanitize=thread", "-fsanitize-coverage=trace-pc",
	"--param=tsan-distinguish-volatile=1", "--param=tsan-instrument-func-entry-exit=0",
}

// equip works from the preprocessor's whole output and the source's own part of it.
func (u *Unit) equip(expanded, own string) {
	own = commentOrLiteral.ReplaceAllString(own, " ")
	groups := strings.Contains(expanded, "namespace cooperative_groups")
	lockstep := asksForLanes.MatchString(own) ||
		sharedWord.MatchString(own) && volatileWord.MatchString(privateVolatile.ReplaceAllString(own, " "))
	warps := lockstep || groups || warpFunction.MatchString(own)
	if warps || strings.Contains(own, "__syncthreads") {
		u.Defines += "#define CUGL_BARRIERS\n"
	}
	if warps {
		u.Defines += "#define CUGL_WARPS\n"
	}
	if lockstep {
		u.Defines += "#define CUGL_LOCKSTEP\n"
		u.Flags = append(u.Flags, cxxLockstep...)
		u.Body = endlessLoop.ReplaceAllString(u.Body, "${1}${2}cugl::again()${3}${4}")
	}
	if groups || strings.Contains(expanded, "cugl_small_float.h") || callsRareFunction(expanded, own) {
		u.Flags = append(u.Flags, "-DCUGL_RARE_FUNCTIONS")
	}
}

func callsRareFunction(expanded, own string) bool {
	rare := map[string]bool{}
	for _, m := range rareFunction.FindAllStringSubmatch(expanded, -1) {
		rare[m[1]] = true
	}
	return slices.ContainsFunc(token.FindAllString(own, -1), func(word string) bool { return rare[word] })
}
