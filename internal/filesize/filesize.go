// Package filesize has the one bound on what is read as a file: from the disk, from git or from a download.
package filesize

// Max is in bytes.
const Max = 64 << 20
