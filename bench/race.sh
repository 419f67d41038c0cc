# shellcheck shell=bash
# What the benchmarks on dumps share. Their first argument is the binary, which is built if none is given.
root=$(cd "$(dirname "$0")/.." && pwd)
heapfold=${1:-$root/target/release/heapfold}
[ -n "${1:-}" ] || cargo build --release --manifest-path "$root/Cargo.toml"
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT

lab() { "$root/lab/$1" "${@:2}" 2>/dev/null | tail -1; }

# Prints each command's median time, its ratio to the first, and its peak memory. DUMP stands for the dump.
race() {
  local dump=$1 first='' line seconds
  echo "== ${dump#*heapfold-lab/}, $(($(wc -c <"$dump") >> 20)) MiB"
  for name in "${@:2}"; do
    line=${name//DUMP/$dump}
    line=${line/#heapfold/$heapfold}
    hyperfine --style none --warmup "${WARMUPS:-2}" --runs "${RUNS:-5}" --export-csv "$work/times" "$line" 2>/dev/null
    seconds=$(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i ~ /median/) at = i } NR == 2 { print $at }' "$work/times")
    command time --output "$work/peak" --format %M sh -c "$line" >/dev/null 2>&1
    awk -v name="$name" -v seconds="$seconds" -v first="${first:=$seconds}" \
      '{ printf "%8.3f s %6.2fx %6d MiB  %s\n", seconds, seconds / first, $1 / 1024, name }' "$work/peak"
  done
}
