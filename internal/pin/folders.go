package pin

import (
	"os"
	"path/filepath"
)

// CacheVariable is the environment variable that moves the user's cache.
const CacheVariable = "CRD_LS_CACHE"

// CacheOff is the value of [CacheVariable] that keeps no results. Bundles then stay in the default folder.
const CacheOff = "off"

// UserFolder returns the absolute path of a name in the user's cache, or "" if there is no such place.
func UserFolder(name string) string {
	if chosen := os.Getenv(CacheVariable); chosen != "" && chosen != CacheOff {
		folder, _ := filepath.Abs(filepath.Join(chosen, name)) // without a current folder there is none
		return folder
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(base, "crd-ls", name)
}

// CacheFolder returns where the user's bundles are, or "".
func CacheFolder() string { return UserFolder("pins") }

// Stores returns the folders in which a workspace's bundles are looked for, in order.
func Stores(root string) []string {
	stores := []string{filepath.Join(root, filepath.FromSlash(VendorFolder))}
	if cache := CacheFolder(); cache != "" {
		stores = append(stores, cache)
	}
	return stores
}
