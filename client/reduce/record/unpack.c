#include "client/reduce/record/unpack.h"

#include "client/reduce/record/convention.h"

typedef struct call_unpacker {
  const probed_symbols *symbols;
  const logged_call *call;
  bundle_draft *draft;
} call_unpacker;

/* A call may have read only a part of a secret, so any piece of one counts. Takes the array. */
static GBytes *without_secrets(const call_unpacker *self, GByteArray *content) {
  enum { PIECE_BYTES = 4 };
  g_autofree uint8_t *original = g_memdup2(content->data, content->len);
  for (guint i = 0; i < self->draft->secrets->len; i++) {
    const char *secret = self->draft->secrets->pdata[i];
    size_t length = strlen(secret);
    for (guint at = 0; at + PIECE_BYTES <= content->len; at++) {
      if (memmem(secret, length, original + at, PIECE_BYTES)) {
        memset(content->data + at, 'x', PIECE_BYTES);
        self->draft->blanked = true;
      }
    }
  }
  return g_byte_array_free_to_bytes(content);
}

/* ---- Memory ---- */

static void bytes_clear(void *data) { g_bytes_unref(((recorded_bytes *)data)->content); }

static int compare_addresses(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

static GArray *new_array(guint element_size, GDestroyNotify clear) {
  GArray *array = g_array_new(false, false, element_size);
  g_array_set_clear_func(array, clear);
  return array;
}

static GArray *new_pieces(void) { return new_array(sizeof(logged_change), NULL); }

static void add_run(const call_unpacker *self, GArray *runs, uint64_t end, GByteArray **content) {
  if (!*content)
    return;
  recorded_bytes run = {.address = end - (*content)->len};
  run.content = without_secrets(self, g_steal_pointer(content));
  g_array_append_val(runs, run);
}

/* Sorts an array of logged_change, and joins their bytes into an array of recorded_bytes. */
static GArray *join(const call_unpacker *self, GArray *pieces) {
  g_array_sort(pieces, compare_addresses);
  GArray *runs = new_array(sizeof(recorded_bytes), bytes_clear);
  GByteArray *content = NULL;
  uint64_t end = 0;
  for (guint i = 0; i < pieces->len; i++) {
    logged_change *piece = &g_array_index(pieces, logged_change, i);
    if (i + 1 < pieces->len && piece[1].address == piece->address) {
      piece[1].value = mask_merge(piece[1].value, piece->value, piece->mask);
      piece[1].mask |= piece->mask;
      continue;
    }
    for (unsigned k = 0; k < WORD_BYTES; k++) {
      if (!(piece->mask >> k & 1))
        continue;
      if (piece->address + k != end)
        add_run(self, runs, end, &content);
      content = g_byte_array_append(content ?: g_byte_array_new(), (uint8_t *)&piece->value + k, 1);
      end = piece->address + k + 1;
    }
  }
  add_run(self, runs, end, &content);
  return runs;
}

/* A result in memory is no output. */
static void unpack_memory(const call_unpacker *self, recorded_call *unpacked) {
  const logged_call *call = self->call;
  uint64_t result_bytes = probed_symbols_at(self->symbols, call->symbol)->shape.result_bytes;
  uint64_t result = result_bytes ? call_arguments(call)[0] : 0;
  g_autoptr(GArray) read = new_pieces(), written = new_pieces();
  for (unsigned i = 0; i < call->word_count; i++) {
    const logged_word *word = &call_words(call)[i];
    logged_change before = {word->address, word->before, .mask = word->read};
    logged_change after = {word->address, word->after, .mask = word->is_fresh ? 0 : word->written};
    for (unsigned k = 0; k < WORD_BYTES; k++)
      if (word->address + k - result < result_bytes)
        after.mask &= ~(1U << k);
    g_array_append_val(read, before);
    g_array_append_val(written, after);
    if (i + 1 == call->wrong_word && after.mask >> call->wrong_byte & 1)
      unpacked->wrong_address = word->address + call->wrong_byte;
  }
  unpacked->inputs = join(self, read);
  unpacked->outputs = join(self, written);
}

static GArray *unpack_released(const logged_call *call) {
  GArray *released = new_array(sizeof(uint64_t), NULL);
  const logged_block *blocks = call_blocks(call);
  for (unsigned i = 0; i < call->block_count; i++) {
    bool is_own = false;
    for (unsigned k = 0; k < i; k++)
      is_own |= blocks[k].address == blocks[i].old_address;
    if (blocks[i].old_address && !is_own)
      g_array_append_val(released, blocks[i].old_address);
  }
  return released;
}

/* ---- Outcalls ---- */

static void output_clear(void *data) { g_bytes_unref(((recorded_output *)data)->content); }

static void outcall_clear(void *data) {
  recorded_outcall *outcall = data;
  g_bytes_unref(outcall->result);
  g_bytes_unref(outcall->real_result);
  g_array_unref(outcall->changes);
  g_array_unref(outcall->outputs);
}

/* Returns an array of recorded_bytes: an outcall's changes to locals through one register, counted
 * from 1, or its other changes for 0. */
static GArray *changes_through(const call_unpacker *self, unsigned outcall, unsigned through) {
  g_autoptr(GArray) pieces = new_pieces();
  const logged_change *changes = call_changes(self->call);
  for (unsigned i = 0; i < self->call->change_count; i++)
    if (changes[i].outcall == outcall && changes[i].through == through)
      g_array_append_val(pieces, changes[i]);
  return join(self, pieces);
}

static void add_outputs(const call_unpacker *self, unsigned index, int pointer_register,
                        unsigned argument, GArray *outputs) {
  if (pointer_register < 0 || pointer_register >= INTEGER_REGISTERS)
    return;
  g_autoptr(GArray) runs = changes_through(self, index, (unsigned)pointer_register + 1);
  uint64_t pointer = call_outcalls(self->call)[index].arguments[pointer_register];
  for (guint i = 0; i < runs->len; i++) {
    const recorded_bytes *run = &g_array_index(runs, recorded_bytes, i);
    recorded_output output = {argument, run->address - pointer, g_bytes_ref(run->content)};
    g_array_append_val(outputs, output);
  }
}

static GBytes *result_register(const call_unpacker *self, const logged_outcall *logged, int which) {
  value_place place = {.size = WORD_BYTES, .registers = {which, -1}, .masks = {WHOLE_WORD}};
  return without_secrets(self, convention_fetch(&place, logged->results, NULL));
}

static void unpack_declared(const call_unpacker *self, unsigned index, recorded_outcall *outcall) {
  g_auto(call_convention) convention = convention_of(outcall->callee);
  g_autoptr(GArray) in_memory = changes_through(self, index, 1);
  if (convention.result.is_in_memory && in_memory->len)
    outcall->result = g_bytes_ref(g_array_index(in_memory, recorded_bytes, 0).content);
  else
    outcall->result = without_secrets(
        self, convention_fetch(&convention.result, call_outcalls(self->call)[index].results, NULL));
  for (guint i = 0; i < convention.arguments->len; i++)
    add_outputs(self, index, g_array_index(convention.arguments, value_place, i).registers[0], i,
                outcall->outputs);
}

/* What the source does not name, such as the run-time library of C++, is left out. */
static GArray *unpack_outcalls(const call_unpacker *self) {
  GArray *outcalls = new_array(sizeof(recorded_outcall), outcall_clear);
  for (unsigned i = 0; i < self->call->outcall_count; i++) {
    const logged_outcall *logged = &call_outcalls(self->call)[i];
    bool is_named = logged->symbol != NO_SYMBOL;
    CXCursor callee = is_named ? probed_symbols_at(self->symbols, logged->symbol)->declaration
                               : clang_getNullCursor();
    if (is_named && !linker_names_is_function(callee))
      continue;
    recorded_outcall outcall = {.callee = callee,
                                .address = logged->target,
                                .real_result = result_register(self, logged, INTEGER_RESULTS),
                                .changes = changes_through(self, i, 0),
                                .outputs = new_array(sizeof(recorded_output), output_clear)};
    if (is_named)
      unpack_declared(self, i, &outcall);
    else
      outcall.result = result_register(self, logged, 0);
    for (int r = 0; !is_named && r < INTEGER_REGISTERS; r++)
      add_outputs(self, i, r, (unsigned)r, outcall.outputs);
    g_array_append_val(outcalls, outcall);
  }
  return outcalls;
}

/* ---- The call ---- */

static GPtrArray *unpack_arguments(const call_unpacker *self, const probed_symbol *root) {
  uint64_t registers[ARGUMENT_REGISTERS];
  const uint64_t *stack = call_unpack(self->call, &root->shape, registers);
  g_auto(call_convention) convention = convention_of(root->declaration);
  GPtrArray *arguments = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (guint i = 0; i < convention.arguments->len; i++) {
    const value_place *place = &g_array_index(convention.arguments, value_place, i);
    g_ptr_array_add(arguments, without_secrets(self, convention_fetch(place, registers, stack)));
  }
  return arguments;
}

static void unpack_symbols(const probed_symbols *symbols, const logged_image *image,
                           recorded_call *unpacked) {
  unpacked->symbols = new_array(sizeof(recorded_symbol), NULL);
  unpacked->virtual_tables = new_array(sizeof(recorded_symbol), NULL);
  for (guint i = 0; i < symbols->all->len; i++) {
    const probed_symbol *probed = probed_symbols_at(symbols, i);
    recorded_symbol symbol = {image->addresses[i], probed->shape.size, probed->declaration};
    if (!symbol.address || clang_Cursor_isNull(symbol.declaration))
      continue;
    bool is_table = !probed->is_function && symbol.declaration.kind != CXCursor_VarDecl;
    if (!probed->shape.is_defined &&
        (is_table || clang_Type_getSizeOf(clang_getCursorType(symbol.declaration)) < 0))
      symbol.size = 0;
    g_array_append_val(is_table ? unpacked->virtual_tables : unpacked->symbols, symbol);
  }
  g_array_sort(unpacked->symbols, compare_addresses);
  g_array_sort(unpacked->virtual_tables, compare_addresses);
}

static GArray *unpack_entered(const call_unpacker *self) {
  GArray *entered = new_array(sizeof(CXCursor), NULL);
  for (unsigned i = 0; i < self->call->entered_count; i++) {
    const probed_symbol *symbol = probed_symbols_at(self->symbols, call_entered(self->call)[i]);
    if (clang_Cursor_isNull(symbol->declaration))
      linker_names_guess(&self->symbols->names, symbol->name, entered);
    else if (clang_Location_isFromMainFile(clang_getCursorLocation(symbol->declaration)))
      g_array_append_val(entered, symbol->declaration);
  }
  g_array_append_vals(entered, self->symbols->names.always_inlined->data,
                      self->symbols->names.always_inlined->len);
  return entered;
}

recorded_call unpack_call(const probed_symbols *symbols, const log_header *log,
                          const logged_call *call) {
  call_unpacker self = {symbols, call, symbols->source->subject->draft};
  const probed_symbol *root = probed_symbols_at(symbols, call->symbol);
  recorded_call unpacked = {.root = root->declaration,
                            .arguments = unpack_arguments(&self, root),
                            .outcalls = unpack_outcalls(&self),
                            .released = unpack_released(call),
                            .entered = unpack_entered(&self)};
  unpack_memory(&self, &unpacked);
  unpack_symbols(symbols, log_at(log, call->image), &unpacked);
  return unpacked;
}

void unpack_clear(recorded_call *self) {
  g_ptr_array_unref(self->arguments);
  GArray *arrays[] = {self->inputs,  self->outputs,        self->outcalls, self->released,
                      self->symbols, self->virtual_tables, self->entered};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
}
