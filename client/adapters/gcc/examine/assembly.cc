#include "client/adapters/gcc/examine/assembly.h"

#include <output.h>
#include <regs.h>
#include <varasm.h>

#include "client/adapters/gcc/examine/version.h"

namespace bisect_gcc {
namespace {

// Returns null for any other statement, and for assembly without instructions.
gasm *assembly_of(const Statement &statement) {
  gasm *assembly = dyn_cast<gasm *>(statement.gimple_statement);
  const char *text = assembly ? gimple_asm_string(assembly) : "";
  return text[strspn(text, " \t\n;")] ? assembly : nullptr;
}

tree &constraint_of(tree operand) { return TREE_VALUE(TREE_PURPOSE(operand)); }

bool declares_writes(const gasm *assembly) {
  for (unsigned i = 0; i < gimple_asm_noutputs(assembly); i++)
    if (tree output = gimple_asm_output_op(assembly, i);
        strpbrk(TREE_STRING_POINTER(constraint_of(output)), "moVgX") ||
        !is_gimple_reg(TREE_VALUE(output)))
      return true;
  return gimple_asm_clobbers_memory_p(assembly);
}

void watch_pointer(Statement &statement, tree input) {
  tree pointer = statement.before.read(input);
  tree saved = address_of(create_tmp_var(build_array_type_nelts(char_type_node, CHECK_ASM_BYTES)));
  statement.before.call(RUN_TIME(check_asm_before), pointer, saved);
  statement.after.call(RUN_TIME(check_asm_after), pointer, saved, site_at(statement.where));
}

void add_clobber(vec<tree, va_gc> *&clobbers, const std::string &name) {
  vec_safe_push(clobbers, build_tree_list(NULL_TREE, new_string(name)));
}

// Leaves no value in a general register, or in one that the text names.
gasm *clobber_registers(const std::string &text) {
  vec<tree, va_gc> *clobbers = nullptr;
  for (int number = 0; number < FIRST_PSEUDO_REGISTER; number++)
    if (!fixed_regs[number] && number != HARD_FRAME_POINTER_REGNUM && *reg_names[number] &&
        (TEST_HARD_REG_BIT(reg_class_contents[GENERAL_REGS], number) ||
         text.find(std::string("%") + reg_names[number]) != std::string::npos))
      add_clobber(clobbers, reg_names[number]);
  gasm *barrier = gimple_build_asm_vec("", nullptr, nullptr, clobbers, nullptr);
  gimple_asm_set_volatile(barrier, true);
  return barrier;
}

vec<tree, va_gc> *operands(const gasm *assembly, unsigned count,
                           tree (*get)(const gasm *, unsigned)) {
  vec<tree, va_gc> *all = nullptr;
  for (unsigned i = 0; i < count; i++)
    vec_safe_push(all, get(assembly, i));
  return all;
}

gasm *with_memory_clobber(const gasm *assembly) {
  vec<tree, va_gc> *clobbers =
      operands(assembly, gimple_asm_nclobbers(assembly), gimple_asm_clobber_op);
  add_clobber(clobbers, "memory");
  gasm *copy = gimple_build_asm_vec(
      gimple_asm_string(assembly),
      operands(assembly, gimple_asm_ninputs(assembly), gimple_asm_input_op),
      operands(assembly, gimple_asm_noutputs(assembly), gimple_asm_output_op), clobbers,
      operands(assembly, gimple_asm_nlabels(assembly), gimple_asm_label_op));
  gimple_asm_set_volatile(copy, true);
  return copy;
}

// Each input gets a register of its own, which nothing reads afterwards.
void separate_operands(Code &code, gasm *assembly) {
  for (unsigned i = 0; i < gimple_asm_ninputs(assembly); i++) {
    tree input = gimple_asm_input_op(assembly, i);
    if (is_gimple_val(TREE_VALUE(input)) &&
        !strpbrk(TREE_STRING_POINTER(constraint_of(input)), "insEFGIJKLMNOPXZep"))
      TREE_VALUE(input) = code.conceal(TREE_VALUE(input));
  }
  for (unsigned i = 0; i < gimple_asm_noutputs(assembly); i++)
    if (tree &constraint = constraint_of(gimple_asm_output_op(assembly, i));
        strcmp(TREE_STRING_POINTER(constraint), "=r") == 0)
      constraint = new_string("=&r");
}

} // namespace

void check_assembly(Body &body) {
  for (Statement &statement : body.statements) {
    const gasm *assembly = assembly_of(statement);
    if (!assembly)
      continue;
    (body.names_registers() ? body.entry : statement.before)
        .note_unchecked(PROMISE(ASM), statement.where,
                        "inline assembly may do more than it declares");
    if (body.names_registers() || !body.is_in_one_frame() || declares_writes(assembly))
      continue;
    for (unsigned i = 0; i < gimple_asm_ninputs(assembly); i++)
      if (tree input = TREE_VALUE(gimple_asm_input_op(assembly, i));
          POINTER_TYPE_P(TREE_TYPE(input)) && is_gimple_val(input))
        watch_pointer(statement, input);
  }
}

void withdraw_assembly(Body &body, const Withdrawn &withdrawn) {
  for (Statement &statement : body.statements) {
    gasm *assembly = assembly_of(statement);
    if (!assembly || !withdrawn.at(PROMISE(ASM), statement.where))
      continue;
    // Basic assembly clobbers memory as it is, and its text has no escapes.
    if (!is_basic_assembly(assembly)) {
      if (!body.names_registers())
        separate_operands(statement.before, assembly);
      statement.before.add(with_memory_clobber(assembly));
      statement.removed = true;
    }
    if (!body.names_registers())
      statement.after.add(clobber_registers(gimple_asm_string(assembly)));
  }
}

} // namespace bisect_gcc
