// Package filemode tells the files that can be read to their end from pipes, devices and folders.
package filemode

import "io/fs"

// IsRegular is [fs.FileMode.IsRegular], but also holds for what Windows keeps in a cloud folder, which Go calls irregular.
func IsRegular(info fs.FileInfo) bool { return info.Mode().Type()&^fs.ModeIrregular == 0 }
