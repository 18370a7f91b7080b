# clang 19's SLP vectorizer miscompiles a function that walks a list (LLVM 129244).
CC = clang-19
CFLAGS = -O2
OBJECTS = main.o sensors.o
program: $(OBJECTS)
	$(CC) $(CFLAGS) $(OBJECTS) -o $@
clean:
	rm -f program $(OBJECTS)
