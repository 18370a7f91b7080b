// A handler counts a packet that is passed on the stack, and hands it on in a tail call.
struct Packet {
  long source, target, size, checksum;
};

long packets;

__attribute__((noinline)) long deliver(Packet packet) { return packet.target + packet.size; }

__attribute__((noinline)) long count(Packet packet) {
  packets++;
  [[clang::musttail]] return deliver(packet);
}

Packet first = {1, 20, 300, 4000};

int main() { return count(first) != 320; }
