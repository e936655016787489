"""What the families share to ask about a program. This side may load the compiler and the VM."""
