"""FBX, which is converted to glTF and then read as that."""
