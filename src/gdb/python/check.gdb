# Read after start.py. Without the extension, gdb would run the program with no emulator.
if $_isvoid($_margay)
  echo margay: this gdb cannot load margay's extension; install gdb 13 or newer, with Python\n
  quit 125
end
