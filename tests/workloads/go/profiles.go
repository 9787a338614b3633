// Writes each of Go's profiles of a little known work into the current folder.
package main

import (
	"context"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var (
	sink uint64
	kept [][]byte
	lock sync.Mutex
)

// The compiler inlines this one.
func mix(value uint64) uint64 {
	return (value ^ value>>7) * 6364136223846793005
}

//go:noinline
func compute(rounds int) {
	for round := 0; round < rounds; round++ {
		sink = mix(sink + 1)
	}
}

//go:noinline
func keepMemory() {
	for count := 0; count < 100; count++ {
		kept = append(kept, make([]byte, 64<<10))
	}
}

//go:noinline
func holdLock(held chan<- bool) {
	lock.Lock()
	held <- true
	time.Sleep(100 * time.Millisecond)
	lock.Unlock()
}

//go:noinline
func wantLock() {
	lock.Lock()
	sink++
	lock.Unlock()
}

//go:noinline
func awaitReply() {
	<-time.After(50 * time.Millisecond)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func create(name string) *os.File {
	file, err := os.Create(name + ".pprof")
	must(err)
	return file
}

func main() {
	runtime.MemProfileRate = 4096
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)

	must(pprof.StartCPUProfile(create("cpu")))
	for route, rounds := range map[string]int{"/cart": 150_000_000, "/search": 50_000_000} {
		pprof.Do(context.Background(), pprof.Labels("route", route), func(context.Context) { compute(rounds) })
	}
	pprof.StopCPUProfile()

	keepMemory()
	held := make(chan bool, 1)
	go holdLock(held)
	<-held
	wantLock()
	awaitReply()
	runtime.GC()
	for _, name := range []string{"heap", "allocs", "block", "mutex", "goroutine"} {
		must(pprof.Lookup(name).WriteTo(create(name), 0))
	}
}
