#include "client/adapters/gcc/examine/memory.h"

#include <stringpool.h>

#include <attribs.h>
#include <builtins.h>
#include <calls.h>
#include <fold-const.h>
#include <gimplify.h>

#include "client/adapters/gcc/examine/access.h"
#include "client/adapters/gcc/examine/type_path.h"
#include "client/adapters/gcc/examine/version.h"
#include "client/checks/overwrites.h"

namespace bisect_gcc {
namespace {

void check_bounds(Statement &statement, const Access &access) {
  Code &code = statement.before;
  for (tree part = *access.reference; handled_component_p(part); part = TREE_OPERAND(part, 0)) {
    if (TREE_CODE(part) != ARRAY_REF || !integer_zerop(array_ref_low_bound(part)))
      continue;
    tree index = TREE_OPERAND(part, 1), last = array_ref_up_bound(part);
    if (!last || !tree_fits_shwi_p(last) || tree_to_shwi(last) < 0 || is_flexible_array(part) ||
        (tree_fits_uhwi_p(index) && tree_int_cst_le(index, last)))
      continue;
    tree fires = code.compare(GT_EXPR, code.convert(uint64_type_node, index), last);
    const std::string outside =
        " is outside of an array of " + std::to_string(tree_to_uhwi(last) + 1);
    if (access.kind == CHECK_WRITE)
      code.check(fires, PROMISE(BOUNDS), statement.where, "a write" + outside, CHECK_FLAG_WRITES);
    else
      code.check_values(fires, PROMISE(BOUNDS), statement.where, "index %d" + outside, index);
  }
}

// As a base, a class with virtual bases may be less aligned than its type says.
bool has_virtual_table(tree type) {
  return TREE_CODE(type) == RECORD_TYPE && TYPE_BINFO(type) && BINFO_VTABLE(TYPE_BINFO(type));
}

void check_alignment(Statement &statement, tree reference, tree start) {
  unsigned bits;
  unsigned HOST_WIDE_INT offset_bits;
  get_object_alignment_1(reference, &bits, &offset_bits);
  if (has_virtual_table(TREE_TYPE(*base_of(&reference))))
    bits = std::min<unsigned>(bits, POINTER_SIZE);
  const int alignment = int(bits / BITS_PER_UNIT);
  if (alignment <= 1 || !pointer_of(reference))
    return;
  Code &code = statement.before;
  tree object = code.compute(MINUS_EXPR, sizetype, start, size_int(offset_bits / BITS_PER_UNIT));
  tree excess = code.compute(BIT_AND_EXPR, sizetype, object, size_int(alignment - 1));
  code.check_values(code.compare(NE_EXPR, excess, 0), PROMISE(ALIGNMENT), statement.where,
                    "an address that must be a multiple of %u is %u past one", alignment, excess);
}

bool is_followed(tree reference, const std::set<tree> &followed) {
  tree variable = variable_of(reference);
  return !variable ||
         (is_global_var(variable) ? !TREE_READONLY(variable) : followed.count(variable));
}

Operand type_operand(tree reference) {
  const std::string path = type_path_of(reference);
  return path.empty() ? Operand(null_pointer_node) : Operand(path);
}

void check_accesses(Statement &statement, const std::set<tree> &followed) {
  const bool is_assignment = is_gimple_assign(statement.gimple_statement);
  tree site = NULL_TREE, source = null_pointer_node;
  for (const Access &access : accesses_of(statement.gimple_statement)) {
    tree reference = *access.reference;
    check_bounds(statement, access);
    if (!is_followed(reference, followed))
      continue;
    site = site ? site : site_at(statement.where);
    const auto [start, size] = extent_of(statement.before, reference);
    check_alignment(statement, reference, start);
    const bool is_scalar = is_gimple_reg_type(TREE_TYPE(reference));
    if (access.kind == CHECK_READ) {
      // The copy constructor that the compiler writes copies members that have no value too.
      const bool needs_value = is_of_value(reference) && !DECL_ARTIFICIAL(cfun->decl);
      statement.before.call(RUN_TIME(check_load), start, size, type_operand(reference),
                            int(needs_value), site);
      source = is_assignment ? start : source;
    } else if (is_scalar) {
      statement.after.call(RUN_TIME(check_store), start, size, type_operand(reference), site);
    } else {
      statement.after.call(RUN_TIME(check_copy), start, source, size, site);
    }
  }
}

// The result of a call may overwrite a variable that is also its argument.
tree kept(Statement &statement, tree argument) { return statement.before.read(argument); }

// Returns the size of what a call allocates, or null.
tree allocated_size(Statement &statement, gcall *call) {
  tree callee = gimple_call_fndecl(call);
  if (!callee || !gimple_call_num_args(call))
    return NULL_TREE;
  std::vector<unsigned> factors;
  if (tree sizes = lookup_attribute("alloc_size", TYPE_ATTRIBUTES(TREE_TYPE(callee))))
    for (tree each = TREE_VALUE(sizes); each; each = TREE_CHAIN(each))
      factors.push_back(tree_to_uhwi(TREE_VALUE(each)) - 1);
  else if (gimple_alloca_call_p(call) || DECL_IS_REPLACEABLE_OPERATOR_NEW_P(callee))
    factors.push_back(0);
  Code &code = statement.before;
  tree size = NULL_TREE;
  for (const unsigned position : factors)
    if (position < gimple_call_num_args(call))
      size = code.compute(MULT_EXPR, sizetype, size ? size : size_one_node,
                          code.convert(sizetype, gimple_call_arg(call, position)));
  return size;
}

void check_overwrite(Code &code, gcall *call) {
  tree callee = gimple_call_fndecl(call);
  const overwrite_arguments *at =
      callee && DECL_EXTERNAL(callee) && DECL_NAME(callee)
          ? overwrite_by_call(IDENTIFIER_POINTER(DECL_NAME(callee)), gimple_call_num_args(call))
          : nullptr;
  const auto argument = [&](unsigned i) { return gimple_call_arg(call, i); };
  const auto is_size = [&](unsigned i) { return INTEGRAL_TYPE_P(TREE_TYPE(argument(i))); };
  if (!at || !POINTER_TYPE_P(TREE_TYPE(argument(at->start))) || !is_size(at->size) ||
      (at->count && !is_size(at->count)))
    return;
  tree size = code.convert(sizetype, argument(at->size));
  if (at->count)
    size = code.compute(MULT_EXPR, sizetype, size, code.convert(sizetype, argument(at->count)));
  code.call(RUN_TIME(check_overwritten), argument(at->start), size);
}

void check_call(Statement &statement, gcall *call) {
  if (const std::optional<LibraryCopy> copy = library_copy_of(call)) {
    statement.after.call(RUN_TIME(check_copy), kept(statement, copy->to),
                         copy->from ? kept(statement, copy->from) : null_pointer_node,
                         kept(statement, copy->size), site_at(statement.where));
    return;
  }
  for (unsigned i = 0; i < gimple_call_num_args(call) && !gimple_call_internal_p(call); i++)
    if (tree argument = gimple_call_arg(call, i);
        POINTER_TYPE_P(TREE_TYPE(argument)) && is_gimple_reg(argument) &&
        !gimple_call_builtin_p(call, BUILT_IN_STACK_RESTORE))
      statement.before.call(RUN_TIME(check_passed), argument, site_at(statement.where));
  check_overwrite(statement.before, call);
  tree result = gimple_call_lhs(call);
  if (result && is_gimple_reg(result) && POINTER_TYPE_P(TREE_TYPE(result)))
    if (tree size = allocated_size(statement, call))
      statement.after.call(RUN_TIME(check_allocated), result, size);
}

tree any_alias_offset(tree offset) {
  return wide_int_to_tree(build_pointer_type_for_mode(char_type_node, ptr_mode, true),
                          wi::to_wide(offset));
}

// Returns memory of this type that may alias all other.
tree memory_at(tree type, tree pointer, tree like) {
  tree memory = build2(MEM_REF, type, pointer, any_alias_offset(null_pointer_node));
  TREE_THIS_VOLATILE(memory) = TREE_THIS_VOLATILE(like);
  return memory;
}

void forget_type(tree *reference) {
  tree *base = base_of(reference);
  if (TREE_CODE(*base) == MEM_REF)
    TREE_OPERAND(*base, 1) = any_alias_offset(TREE_OPERAND(*base, 1));
  else
    *base = memory_at(TREE_TYPE(*base), address_of(*base), *base);
}

// Reaches the memory through a pointer of which nothing is known, and which may be misaligned.
void forget_address(Code &code, tree *reference) {
  while (TREE_CODE(*reference) == BIT_FIELD_REF ||
         (TREE_CODE(*reference) == COMPONENT_REF && DECL_BIT_FIELD(TREE_OPERAND(*reference, 1))))
    reference = &TREE_OPERAND(*reference, 0);
  tree pointer = code.convert(ptr_type_node, code.conceal(extent_of(code, *reference).start));
  tree memory =
      memory_at(build_aligned_type(TREE_TYPE(*reference), BITS_PER_UNIT), pointer, *reference);
  REF_REVERSE_STORAGE_ORDER(memory) = reverse_storage_order_for_component_p(*reference);
  *reference = memory;
}

// Takes any byte but zero for true.
void forget_range_of_bool(Statement &statement, tree reference) {
  Code &code = statement.before;
  tree pointer = code.convert(ptr_type_node, extent_of(code, reference).start);
  tree byte = code.read(memory_at(unsigned_char_type_node, pointer, reference));
  code.write(gimple_assign_lhs(statement.gimple_statement), code.compare(NE_EXPR, byte, 0));
  statement.removed = true;
}

bool loads_bool(const Statement &statement, const Access &access) {
  tree reference = *access.reference;
  return access.kind == CHECK_READ && is_gimple_assign(statement.gimple_statement) &&
         TREE_CODE(TREE_TYPE(reference)) == BOOLEAN_TYPE &&
         !contains_bitfld_component_ref_p(reference);
}

void withdraw_access(Statement &statement, const Access &access, const Withdrawn &withdrawn) {
  const auto is_withdrawn = [&](Promise promise) { return withdrawn.at(promise, statement.where); };
  tree &reference = *access.reference = unshare_expr(*access.reference);
  tree variable = variable_of(reference);
  const bool doubts_pointer = is_withdrawn(PROMISE(ALIGNMENT)) || is_withdrawn(PROMISE(NOT_NULL));
  if ((is_withdrawn(PROMISE(BOUNDS)) && !DECL_P(reference)) || (!variable && doubts_pointer))
    forget_address(statement.before, &reference);
  else if (is_withdrawn(PROMISE(ALIASING)) && (!variable || may_be_aliased(variable)))
    forget_type(&reference);
  if (is_withdrawn(PROMISE(RANGE)) && loads_bool(statement, access))
    forget_range_of_bool(statement, reference);
}

} // namespace

void check_memory(Body &body, const std::set<tree> &followed) {
  for (Statement &statement : body.statements) {
    check_accesses(statement, followed);
    if (gcall *call = dyn_cast<gcall *>(statement.gimple_statement))
      check_call(statement, call);
  }
}

void withdraw_memory(Body &body, const Withdrawn &withdrawn) {
  for (Statement &statement : body.statements)
    for (const Access &access : accesses_of(statement.gimple_statement))
      withdraw_access(statement, access, withdrawn);
}

} // namespace bisect_gcc
