#!/usr/bin/env bash
# Installs the Debian packages that are missing from the given groups, through sudo when not root.
# With LLVM_ROOT set, LLVM is taken from there. Without apt, it only says what is needed.
set -euo pipefail

declare -A system=(
  [build]="cmake ninja-build pkg-config libffi-dev libdlpack-dev libcmocka-dev zlib1g-dev python3-dev"
  [aarch64]="qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross"
  [data]="dataset-fashion-mnist"
  [python]="python3-venv"
  [lint]="python3-venv"
)
declare -A llvm=(
  [build]="libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22 libclang-rt-22-dev"
  [lint]="clang-tidy-22 clang-format-22"
)

wanted=()
for group in "${@:-build}"; do
  if [[ ! -v system[$group] ]]; then
    echo "usage: $0 [GROUP]..., where the groups are: ${!system[*]}" >&2
    exit 2
  fi
  read -ra packages <<<"${system[$group]} $([[ -n ${LLVM_ROOT:-} ]] || echo "${llvm[$group]:-}")"
  wanted+=("${packages[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "There is no apt here. Cotan needs your system's equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
    missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
((EUID == 0)) || apt=(sudo "${apt[@]}")
# An unrelated source that fails must not stop the install, which has its own errors.
"${apt[@]}" update || true
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
