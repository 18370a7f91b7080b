#include "client/adapters/gcc/dump.h"

#include <tree-cfg.h>

#include "lib/common/variables.h"

namespace bisect_gcc {
namespace {

bool dumping;
// Null for an interprocedural pass.
const function *dumped_function;

// From each symbol's place in the symbol table to its text.
using Program = std::map<int, std::string>;
Program program_before;

std::string path_in_dump_folder(const std::string &name) {
  const char *folder = getenv(ENV_DUMP_FOLDER);
  return folder ? folder + ("/" + name) : "";
}

// A failure is left for bisectctl to report, when it finds no file.
void write_dump(const std::string &name, const std::string &text) {
  const std::string path = path_in_dump_folder(name);
  FILE *file = fopen(path.c_str(), "w");
  if (!file)
    return;
  const bool is_whole = fwrite(text.data(), 1, text.size(), file) == text.size();
  if (fclose(file) != 0 || !is_whole)
    unlink(path.c_str());
}

std::string printed(const std::function<void(FILE *)> &print) {
  char *buffer = nullptr;
  size_t size = 0;
  FILE *file = open_memstream(&buffer, &size);
  if (!file)
    return "";
  const int addresses_hidden = flag_dump_noaddr;
  flag_dump_noaddr = 1;
  print(file);
  flag_dump_noaddr = addresses_hidden;
  fclose(file);
  std::string text(buffer, size);
  free(buffer);
  return text;
}

void write_function(const std::string &side) {
  const bool is_rtl = cfun->curr_properties & PROP_rtl;
  write_dump(side + (is_rtl ? ".rtl" : ".gimple"), printed([&](FILE *file) {
               if (is_rtl)
                 print_rtl_with_bb(file, get_insns(), TDF_SLIM | TDF_BLOCKS);
               else
                 dump_function_to_file(cfun->decl, file, TDF_NONE);
             }));
}

// What an interprocedural pass decides is in the symbol table, and may reach the bodies only later.
Program read_program() {
  Program program;
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION(node) {
    program[node->order] += printed([&](FILE *file) {
      node->dump(file);
      if (node->has_gimple_body_p() && !node->clone_of && gimple_has_body_p(node->decl))
        dump_function_to_file(node->decl, file, TDF_NONE);
    });
  }
  varpool_node *variable;
  FOR_EACH_VARIABLE(variable) {
    program[variable->order] += printed([&](FILE *file) { variable->dump(file); });
  }
  return program;
}

// With `part`, only those symbols.
void write_program(const std::string &side, const Program &program, const std::set<int> *part) {
  std::string text;
  for (const auto &symbol : program)
    if (!part || part->count(symbol.first))
      text += symbol.second;
  if (!part || !part->empty())
    write_dump(side + (part ? DUMP_PART_SUFFIX : "") + ".gimple", text);
}

// The function that the step is known to be about, and those that it calls.
std::set<int> known_subject() {
  char symbol[4096] = "";
  if (FILE *file = fopen(path_in_dump_folder(DUMP_ABOUT_FILE).c_str(), "r")) {
    symbol[fread(symbol, 1, sizeof symbol - 1, file)] = '\0';
    fclose(file);
  }
  std::set<int> subject;
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION(node) {
    // A clone's name begins with its origin's.
    const size_t length = strcspn(symbol, ".");
    const char *name = node->asm_name();
    if (!length || strcspn(name, ".") != length || strncmp(name, symbol, length) != 0)
      continue;
    subject.insert(node->order);
    for (const cgraph_edge *call = node->callees; call; call = call->next_callee)
      subject.insert(call->callee->order);
  }
  return subject;
}

void write_input() {
  program_before = read_program();
  const std::set<int> part = known_subject();
  write_program("before", program_before, nullptr);
  write_program("before", program_before, &part);
}

void write_output() {
  const Program program = read_program();
  std::set<int> part = known_subject();
  std::vector<std::pair<int, std::string>> differing;
  std::set_symmetric_difference(program_before.begin(), program_before.end(), program.begin(),
                                program.end(), std::back_inserter(differing));
  for (const auto &symbol : differing)
    part.insert(symbol.first);
  write_program("before", program_before, &part);
  write_program("after", program, nullptr);
  write_program("after", program, &part);
}

} // namespace

void dump_before(uint64_t step) {
  static const char *const wanted = getenv(ENV_DUMP_FOLDER) ? getenv(ENV_DUMP_STEP) : nullptr;
  if (!wanted || step != strtoull(wanted, nullptr, 10))
    return;
  dumping = true;
  dumped_function = cfun;
  if (cfun)
    write_function("before");
  else
    write_input();
}

void dump_after() {
  if (!std::exchange(dumping, false) || dumped_function != cfun)
    return;
  if (cfun)
    write_function("after");
  else
    write_output();
}

} // namespace bisect_gcc
