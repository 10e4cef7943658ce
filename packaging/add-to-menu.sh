#!/bin/sh
# Add this bundle, where it lies, to the user's application menu.
set -eu
bundle=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$bundle/thermogui.desktop"
    printf 'Exec="%s/thermogui"\nIcon=%s/thermogui.png\n' "$bundle" "$bundle"
} >"$menu/thermogui.desktop"
