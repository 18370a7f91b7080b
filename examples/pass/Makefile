LLVM = 19
BISECT_CFLAGS = $(shell pkg-config --cflags libbisect)
BISECT_LIBS = $(shell pkg-config --libs libbisect)

weather: weather.c peephole.so
	clang-$(LLVM) -O2 -fpass-plugin=./peephole.so weather.c -o $@

peephole.so: peephole.cc
	$(CXX) -shared -fPIC -std=c++17 -fno-rtti -DNDEBUG \
	  -isystem $(shell llvm-config-$(LLVM) --includedir) $(BISECT_CFLAGS) $< $(BISECT_LIBS) -o $@

clean:
	rm -f weather

.PHONY: clean
