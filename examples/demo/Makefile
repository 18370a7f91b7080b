# A sensor logger that works at -O0 and fails its tests at -O2, through a bug in clang 19.
CC = clang-19
CFLAGS = -O2 -g
OBJECTS = $(patsubst %.c,%.o,$(wildcard src/*.c))

logger: $(OBJECTS)
	$(CC) $(OBJECTS) -o $@

$(OBJECTS): src/logger.h

clean:
	rm -f logger $(OBJECTS)
.PHONY: clean
