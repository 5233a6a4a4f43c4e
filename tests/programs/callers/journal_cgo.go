// SPDX-License-Identifier: GPL-2.0-only
package main

/*
#include <sys/stat.h>

__attribute__((noinline)) static int make_folder(void) { return mkdir("/", 0) + 1; }
*/
import "C"

func callC() {
	C.make_folder()
}

func init() {
	steps = append(steps, callC)
}
