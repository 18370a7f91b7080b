# clang 19's SLP vectorizer miscompiles a function whose input another file writes (LLVM 129244).
CC = clang-19
CFLAGS = -O2
program: main.o convert.o
	$(CC) $(CFLAGS) main.o convert.o -o $@
clean:
	rm -f program *.o
