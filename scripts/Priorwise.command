#!/bin/sh
# Double-click in the macOS Finder to open Priorwise.
exec sh "$(dirname -- "$0")/task" start "$@"
