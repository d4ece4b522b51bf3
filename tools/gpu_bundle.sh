#!/usr/bin/env bash
# gpu_bundle.sh BIN OUT: writes gpu_check.py into OUT, and beside it an archive of hone with every library that it
# loads. The C library and its loader are among them, so only the exported models need glibc 2.34.
set -euo pipefail

bin=$1
out=$2
readonly most_bytes=60000000
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir -p "$out" "$staging/programs"

ldd "$bin/hone" "$bin/hone-worker" | grep -o '/[^ ]* (0x' | cut -d' ' -f1 | sort -u | xargs cp -Lf -t "$staging"
# NVIDIA's driver asks for these, and they must come from the same C library.
system=$(dirname "$(ldd "$bin/hone" | awk '$1 == "libc.so.6" { print $3 }')")
cp -Lf "$system"/lib{dl.so.2,pthread.so.0,rt.so.1} "$staging"

loader=$(basename "$staging"/ld-linux*)
for program in hone hone-worker; do
  strip -o "$staging/programs/$program" "$bin/$program"
  # It stands beside the loader, which is where hone then looks for its worker.
  cat >"$staging/$program" <<END
#!/bin/sh
here=\$(dirname "\$0")
exec "\$here/$loader" --library-path "\$here\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}" "\$here/programs/$program" "\$@"
END
  chmod +x "$staging/$program"
done

tar -C "$staging" -c . | xz -6 -T0 >"$out/hone.tar.xz"
cp "$(dirname "$0")/../tests/bench/gpu_check.py" "$out"
bytes=$(stat -c %s "$out/hone.tar.xz")
echo "$out: $((bytes / 1000000)) MB. Copy the folder to the machine, and run python3 gpu_check.py there."
((bytes < most_bytes))
