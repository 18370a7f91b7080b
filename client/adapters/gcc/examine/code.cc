#include "client/adapters/gcc/examine/code.h"

#include <ssa.h>

#include <fold-const.h>
#include <gimplify-me.h>
#include <gimplify.h>

namespace bisect_gcc {
namespace {

std::string escaped_key;
// A list of the run-time functions that have been declared.
tree declarations;
const ggc_root_tab roots[] = {
    {&declarations, 1, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node},
    LAST_GGC_ROOT_TAB};

std::string escape(const char *text) {
  std::string escaped;
  for (; text && *text; text++) {
    constexpr char special[] = "\t\n\r\\";
    if (const char *found = strchr(special, *text))
      escaped += {'\\', "tnr\\"[found - special]};
    else
      escaped += *text;
  }
  return escaped;
}

tree declare(const char *name, tree result, const std::vector<tree> &arguments) {
  for (tree each = declarations; each; each = TREE_CHAIN(each))
    if (id_equal(DECL_NAME(TREE_VALUE(each)), name))
      return TREE_VALUE(each);
  std::vector<tree> types;
  types.reserve(arguments.size());
  for (tree argument : arguments)
    types.push_back(TREE_TYPE(argument));
  tree function =
      build_fn_decl(name, build_function_type_array(result, int(types.size()), types.data()));
  // C++ would mangle the name.
  SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
  // A leaf that cannot throw needs no edges in the flow graph.
  DECL_ATTRIBUTES(function) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
  // What an ifunc resolver calls may run before the PLT can be used.
  DECL_ATTRIBUTES(function) =
      tree_cons(get_identifier("noplt"), NULL_TREE, DECL_ATTRIBUTES(function));
  declarations = tree_cons(NULL_TREE, function, declarations);
  return function;
}

} // namespace

void begin_code(const char *plugin, const char *pipeline_key) {
  escaped_key = escape(pipeline_key);
  register_callback(plugin, PLUGIN_REGISTER_GGC_ROOTS, nullptr, const_cast<ggc_root_tab *>(roots));
}

tree site_at(location_t where, tree function) {
  const expanded_location place = expand_location(where);
  const char *symbol = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function));
  return Operand(escaped_key + '\t' + escape(symbol + (symbol[0] == '*')) + '\t' +
                 escape(place.file) + '\t' + std::to_string(place.line))
      .value;
}

int64_t number_of(tree function) {
  return int64_t(std::hash<std::string>()(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function))));
}

tree new_temporary(tree type) {
  type = TYPE_MAIN_VARIANT(type);
  return gimple_in_ssa_p(cfun) ? make_ssa_name(type) : create_tmp_reg(type);
}

tree new_string(const std::string &text) { return build_string(text.size() + 1, text.c_str()); }

tree new_volatile(tree type) {
  tree variable = create_tmp_var(build_qualified_type(TYPE_MAIN_VARIANT(type), TYPE_QUAL_VOLATILE));
  TREE_THIS_VOLATILE(variable) = TREE_SIDE_EFFECTS(variable) = 1;
  return variable;
}

tree address_of(tree variable) {
  if (!is_global_var(variable) || symtab->state < EXPANSION)
    TREE_ADDRESSABLE(variable) = 1;
  return build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(variable)), variable);
}

Operand::Operand(const std::string &text)
    : value(build_string_literal(text.size() + 1, text.c_str())) {}

tree Code::compute(tree_code operation, tree type, tree first, tree second) {
  tree result = new_temporary(type);
  add(second ? gimple_build_assign(result, operation, unshare_expr(first), unshare_expr(second))
             : gimple_build_assign(result, operation, unshare_expr(first)));
  return result;
}

tree Code::compare(tree_code comparison, tree first, Operand second) {
  return compute(comparison, boolean_type_node, first, convert(TREE_TYPE(first), second));
}

tree Code::convert(tree type, Operand operand) {
  if (TREE_CODE(operand.value) == INTEGER_CST)
    return wide_int_to_tree(type, wi::to_widest(operand.value));
  if (useless_type_conversion_p(type, TREE_TYPE(operand.value)))
    return operand.value;
  return compute(NOP_EXPR, type, operand.value);
}

tree Code::evaluate(tree expression) {
  gimple_seq steps = nullptr;
  tree result = force_gimple_operand(unshare_expr(expression), &steps, true, NULL_TREE);
  gimple_seq_add_seq_without_update(&statements_, steps);
  return result;
}

tree Code::read(tree memory) {
  tree value = new_temporary(TREE_TYPE(memory));
  add(gimple_build_assign(value, unshare_expr(memory)));
  return value;
}

void Code::write(tree target, Operand operand) {
  add(gimple_build_assign(target, unshare_expr(convert(TREE_TYPE(target), operand))));
}

tree Code::conceal(tree value) {
  tree slot = new_volatile(TREE_TYPE(value));
  write(slot, value);
  return read(slot);
}

void Code::expose(tree pointer) {
  vec<tree, va_gc> *inputs = nullptr, *clobbers = nullptr;
  vec_safe_push(inputs,
                build_tree_list(build_tree_list(NULL_TREE, new_string("r")), read(pointer)));
  vec_safe_push(clobbers, build_tree_list(NULL_TREE, new_string("memory")));
  gasm *use = gimple_build_asm_vec("", inputs, nullptr, clobbers, nullptr);
  gimple_asm_set_volatile(use, true);
  add(use);
}

void Code::add_if(tree condition, const Code &then) {
  tree yes = create_artificial_label(UNKNOWN_LOCATION);
  tree no = create_artificial_label(UNKNOWN_LOCATION);
  add(gimple_build_cond(NE_EXPR, condition, build_zero_cst(TREE_TYPE(condition)), yes, no));
  add(gimple_build_label(yes));
  gimple_seq_add_seq_without_update(&statements_, then.statements_);
  add(gimple_build_label(no));
}

tree Code::add_call(tree function, const std::vector<tree> &arguments) {
  auto_vec<tree> operands;
  for (tree argument : arguments)
    operands.safe_push(unshare_expr(argument));
  gcall *call = gimple_build_call_vec(function, operands);
  tree type = TREE_TYPE(TREE_TYPE(function));
  if (!VOID_TYPE_P(type))
    gimple_call_set_lhs(call, new_temporary(type));
  add(call);
  return gimple_call_lhs(call);
}

tree Code::call_named(const char *name, tree result, const std::vector<tree> &arguments) {
  return add_call(declare(name, result, arguments), arguments);
}

tree Code::call_built_in(built_in_function function, tree argument) {
  return add_call(builtin_decl_explicit(function), std::vector<tree>(argument ? 1 : 0, argument));
}

void Code::check(Operand fires, Promise promise, location_t where, const std::string &detail,
                 int flags) {
  call(RUN_TIME(check), fires, int(promise), flags, site_at(where), detail);
}

void Code::check_values(tree fires, Promise promise, location_t where, const std::string &detail,
                        Operand first, Operand second) {
  call(RUN_TIME(check_values), fires, int(promise), site_at(where), detail, first, second);
}

void Code::note_unchecked(Promise promise, location_t where, const std::string &detail) {
  check(1, promise, where, detail, CHECK_FLAG_UNCHECKED);
}

} // namespace bisect_gcc
