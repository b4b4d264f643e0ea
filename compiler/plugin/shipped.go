package plugin

import (
	"embed"
	"sync"
)

//go:embed shipped/*.star
var shippedFiles embed.FS

// shippedFor names the file of each package that has a plugin and that the file is not named after.
var shippedFor = map[string]string{
	"pydantic_core": "pydantic", "pydantic_settings": "pydantic", "starlette": "fastapi",
	"jaxlib": "jax", "flax": "jax", "optax": "jax",
}

var loadedShipped sync.Map

// Shipped returns the plugin that comes with ppy for a top-level package, or nil.
func Shipped(name string) *Plugin {
	if file, ok := shippedFor[name]; ok {
		name = file
	}
	path := "shipped/" + name + ".star"
	source, err := shippedFiles.ReadFile(path)
	if err != nil {
		return nil
	}
	load, _ := loadedShipped.LoadOrStore(name, sync.OnceValue(func() *Plugin {
		loaded, err := Load(path, source)
		if err != nil {
			panic(err)
		}
		return loaded
	}))
	return load.(func() *Plugin)()
}
