# Sourced by ./dev. set_up installs what is missing and puts it on PATH. Only Debian packages, and
# only with root's rights, go outside $deps.

deps=$(readlink -m "${MARGAY_DEPS:-$root/.deps}")
llvm=${MARGAY_LLVM:-19}
sysroot=$deps/sysroot
triplet=$(uname -m)-linux-gnu

debian_packages=(
  "clang-$llvm" "clang-format-$llvm" "clang-tidy-$llvm" "lld-$llvm"
  binutils ccache cmake g++ gdb gdbserver git ninja-build python3 python3-pip
  libdw-dev libedit-dev libfmt-dev liblz4-dev libxxhash-dev
  libzstd-dev nlohmann-json3-dev
  libgmock-dev libgtest-dev libmpfr-dev librapidcheck-dev
)
python_packages=(mypy==2.5.0 pexpect==4.9.0 pytest==9.2.0 pytest-xdist==3.9.0 ruff==0.17.8)
cuda_compiler_packages=(
  nvidia-cuda-cccl==13.0.85 nvidia-cuda-crt==13.0.88 nvidia-cuda-nvcc==13.0.88
  nvidia-cuda-runtime==13.0.96 nvidia-nvvm==13.0.88
)
cuda_binary_tool_packages=(nvidia-cuda-cuobjdump==13.2.86 nvidia-cuda-nvdisasm==13.2.86)

note() { echo "dev: $*" >&2; }
die() { note "$@" && exit 1; }

# once NAME FUNCTION ARG...: calls the function unless it has already succeeded with these arguments.
once() {
  local stamp=$deps/$1.done
  shift
  [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
  "$@" >&2
  echo "$*" >"$stamp"
}

# wrap NAME PROGRAM [ARG...]: makes $deps/bin/NAME, which also works outside ./dev.
wrap() {
  local wrapper=$deps/bin/$1
  shift
  printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "$@")" >"$wrapper"
  chmod +x "$wrapper"
}

missing_debian_packages() {
  comm -23 <(printf '%s\n' "${debian_packages[@]}" | sort) \
    <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort)
}

install_debian_packages() {
  note "installing $*"
  "${as_root[@]}" apt-get -q update || note "some package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -q -y --no-install-recommends install "$@"
}

# Without root, apt still works out what is needed and downloads it, if its state is ours.
unpack_debian_packages() {
  local apt=$deps/apt package
  note "no root or sudo, so unpacking into $sysroot: $*"
  rm -rf "$sysroot" "$apt"
  mkdir -p "$apt"/{lists,archives}/partial "$sysroot"/usr/{bin,lib,lib64}
  ln -s usr/bin usr/lib usr/lib64 "$sysroot"
  local options=(-q -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o Debug::NoLocking=1)
  apt-get "${options[@]}" update || note "some package lists could not be updated"
  apt-get "${options[@]}" -y --no-install-recommends --download-only install "$@"
  for package in "$apt"/archives/*.deb; do
    [[ $package == */libc6_* ]] && continue # It must match the system's dynamic loader.
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$sysroot"
  done
  rm -rf "$apt"
  complete_sysroot
  wrap_sysroot_tools
}

# The unpacked packages lean on installed ones, so link in whatever the system has and they lack.
complete_sysroot() {
  local link folder
  find "$sysroot" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfn "$sysroot$(readlink "$link")" "$link"
  done
  for folder in /usr/include /usr/lib/gcc /usr/libexec/gcc "/usr/lib/llvm-$llvm" \
    {/usr,}"/lib/$triplet" {/usr,}/lib64; do
    [[ -d $folder ]] || continue
    mkdir -p "$sysroot$folder"
    # What cannot be read cannot be needed, and newer versions of cp fail for having skipped a file.
    cp -rsn "$folder/." "$sysroot$folder" 2>/dev/null || true
  done
}

wrap_sysroot_tools() {
  local tool libraries=LD_LIBRARY_PATH=$sysroot/usr/lib/$triplet
  local unpacked=(env "$libraries" "PATH=$sysroot/usr/bin:/usr/bin:/bin")
  for tool in gcc g++ "clang-$llvm" "clang++-$llvm"; do
    wrap "$tool" "${unpacked[@]}" "$tool" "--sysroot=$sysroot"
  done
  wrap "clang-tidy-$llvm" "${unpacked[@]}" "clang-tidy-$llvm" "--extra-arg=--sysroot=$sysroot"
  for tool in gdb gdbserver; do
    [[ -x $sysroot/usr/bin/$tool ]] || continue
    wrap "$tool" env "$libraries" "$sysroot/usr/bin/$tool"
  done
}

use_sysroot() {
  export PATH=$sysroot/usr/bin:$PATH
  export LD_LIBRARY_PATH=$sysroot/usr/lib/$triplet${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export CMAKE_PREFIX_PATH=$sysroot/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  # An old-style rpath also serves the libraries' own dependencies.
  export LDFLAGS="${LDFLAGS:-} -Wl,--disable-new-dtags,-rpath,$sysroot/usr/lib/$triplet"
}

set_up_debian_packages() {
  local missing
  command -v dpkg-query >/dev/null ||
    die "this sets up Debian and Ubuntu only; docs/building.md lists what to install elsewhere"
  mapfile -t missing < <(missing_debian_packages)
  ((${#missing[@]})) || return 0
  if ((EUID == 0)); then
    as_root=()
  elif [[ ! -d $sysroot ]] && command -v sudo >/dev/null &&
    { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
    as_root=(sudo)
  else
    once sysroot unpack_debian_packages "${missing[@]}"
    use_sysroot
    return
  fi
  install_debian_packages "${missing[@]}" >&2
}

debian_python() {
  PATH=$sysroot/usr/bin:/usr/bin PYTHONPATH=$sysroot/usr/lib/python3/dist-packages python3 "$@"
}

install_python_packages() {
  note "installing into $deps: $*"
  debian_python -m venv --without-pip "$deps/python"
  debian_python -m pip --python "$deps/python/bin/python" install --quiet "$@"
}

install_cuda_packages() {
  local toolkit tool
  install_python_packages "$@"
  toolkit=$(echo "$deps"/python/lib/python3*/site-packages/nvidia/cu13)
  ln -sfn "$toolkit" "$deps/cuda"
  for tool in nvcc ptxas nvdisasm cuobjdump; do
    if [[ -x $toolkit/bin/$tool ]]; then wrap "$tool" "$deps/cuda/bin/$tool"; fi
  done
  if [[ -x $toolkit/bin/nvcc ]]; then # The wheels cannot hold the links that nvcc expects.
    ln -sfn lib "$toolkit/lib64"
    ln -sf libcudart.so.13 "$toolkit/lib/libcudart.so"
  fi
}

set_up_cuda() {
  local home
  for home in "${CUDA_HOME:-}" /usr/local/cuda; do
    if [[ -n $home && -x $home/bin/nvcc ]] && ! command -v nvcc >/dev/null; then
      export PATH=$PATH:$home/bin
    fi
  done
  # Debian 12's own toolkit is CUDA 11, which is too old.
  [[ $(nvcc --version 2>&1) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)) ||
    once nvcc install_cuda_packages "${cuda_compiler_packages[@]}"
  { command -v nvdisasm && command -v cuobjdump; } >/dev/null ||
    once nvdisasm install_cuda_packages "${cuda_binary_tool_packages[@]}"
  if [[ -x $deps/cuda/bin/nvcc ]]; then export CUDA_HOME=$deps/cuda; fi
}

# The test of the Debug Adapter Protocol needs gdb 14 or newer, and is skipped without one.
set_up_newer_gdb() {
  [[ ! -x $deps/gdb/bin/gdb ]] && command -v micromamba >/dev/null || return 0
  note "installing the newest gdb into $deps/gdb"
  micromamba create --quiet --yes --prefix "$deps/gdb" --channel conda-forge gdb >&2 ||
    note "that failed; tests that need it will be skipped"
}

set_up() {
  local lock
  mkdir -p "$deps/bin"
  exec {lock}>"$deps/lock"
  flock "$lock"
  set_up_debian_packages
  once python install_python_packages "${python_packages[@]}"
  set_up_cuda
  exec {lock}>&-
  export PATH=$deps/bin:$deps/python/bin:$PATH
}
