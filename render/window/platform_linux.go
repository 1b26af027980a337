package window

import "syscall"

const displayRemedy = "set DISPLAY to a running X server, or render without a window"

func threadID() int { return syscall.Gettid() }
