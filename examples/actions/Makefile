GENERATOR = ./generate
DIVISORS = 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
OUTPUTS = $(DIVISORS:%=divide-%.expr)
LIBBISECT = $(shell pkg-config --cflags --libs libbisect)
PROTOCOL = $(shell pkg-config --variable=protodir libbisect)/bisect/v1

all: $(OUTPUTS)

divide-%.expr: $(GENERATOR)
	$(GENERATOR) $* $@

generate: generate.c
	$(CC) -o $@ $< $(LIBBISECT)

bisect_pb2.py:
	protoc -I$(PROTOCOL) --python_out=. $(PROTOCOL)/bisect.proto

clean:
	rm -f $(OUTPUTS)

.PHONY: all clean
