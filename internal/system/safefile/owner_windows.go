package safefile

// inheritOwner does nothing on Windows, where a new file inherits the permissions of its folder.
func inheritOwner(string) {}
