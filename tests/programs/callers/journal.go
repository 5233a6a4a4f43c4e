// SPDX-License-Identifier: GPL-2.0-only
package main

import (
	"os"
	"syscall"
)

var steps = []func(){appendEntry}

func flush(file *os.File) error {
	return file.Sync() // line of flush
}

func appendEntry() {
	file, err := os.Create("data")
	if err != nil || flush(file) != nil {
		os.Exit(1)
	}
}

func main() {
	if len(os.Args) > 1 {
		syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGSTOP)
	}
	for _, step := range steps {
		step()
	}
}
