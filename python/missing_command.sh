#!/bin/sh
echo "stridewise: this command was not built, because CLI11 was not found. Install it" \
  "(libcli11-dev on Debian), then the package again with pip's --force-reinstall --no-cache-dir." >&2
exit 1
