#include "client/adapters/gcc/examine/floating.h"

#include <fold-const.h>

#include "client/adapters/gcc/examine/version.h"

namespace bisect_gcc {
namespace {

// The value of flag_complex_method that follows the C standard.
constexpr int exact_complex_method = 2;

bool is_float(tree operand) {
  return operand && TREE_TYPE(operand) && FLOAT_TYPE_P(TREE_TYPE(operand));
}

// Returns the type of the arithmetic, or null for a statement that at most moves such values.
tree float_type_of(gimple *statement) {
  if (is_gimple_assign(statement) ? gimple_assign_single_p(statement)
      : is_gimple_call(statement) ? !gimple_call_builtin_p(statement)
                                  : !is_a<gcond *>(statement))
    return NULL_TREE;
  for (unsigned i = 0; i < gimple_num_ops(statement); i++)
    if (is_float(gimple_op(statement, i)))
      return TREE_TYPE(gimple_op(statement, i));
  return NULL_TREE;
}

bool may_contract(gimple *statement, tree type) {
  if (flag_fp_contract_mode != FP_CONTRACT_FAST || !is_gimple_assign(statement))
    return false;
  const tree_code operation = gimple_assign_rhs_code(statement);
  return (operation == MULT_EXPR || operation == PLUS_EXPR || operation == MINUS_EXPR) &&
         direct_internal_fn_supported_p(IFN_FMA, SCALAR_FLOAT_TYPE_P(type) ? type : TREE_TYPE(type),
                                        OPTIMIZE_FOR_BOTH);
}

bool has_licence(gimple *statement) {
  tree type = float_type_of(statement);
  return type && (flag_unsafe_math_optimizations || flag_associative_math || flag_reciprocal_math ||
                  flag_finite_math_only || !flag_signed_zeros ||
                  (is_gimple_call(statement) && !flag_errno_math) ||
                  (COMPLEX_FLOAT_TYPE_P(type) && flag_complex_method != exact_complex_method) ||
                  may_contract(statement, type));
}

void put_barriers_around(Statement &statement) {
  gimple *arithmetic = statement.gimple_statement;
  const unsigned results = results_of(arithmetic).size();
  for (unsigned i = 0; i < gimple_num_ops(arithmetic); i++) {
    tree operand = gimple_op(arithmetic, i);
    if (!is_float(operand) || !is_gimple_val(operand))
      continue;
    if (i >= results) {
      gimple_set_op(arithmetic, i, statement.before.conceal(operand));
    } else {
      tree result = new_temporary(TREE_TYPE(operand));
      gimple_set_lhs(arithmetic, result);
      statement.after.write(operand, statement.after.conceal(result));
    }
  }
}

// The licences change how these are translated, whatever their operands.
bool needs_exact_function(gimple *statement) {
  if (!is_gimple_assign(statement))
    return true;
  const tree_code operation = gimple_assign_rhs_code(statement);
  return TREE_CODE_CLASS(operation) == tcc_comparison || operation == MIN_EXPR ||
         operation == MAX_EXPR || COMPLEX_FLOAT_TYPE_P(float_type_of(statement));
}

// GCC has no such options for a single statement.
void make_function_exact(bool has_call) {
  gcc_options options = global_options;
  options.x_flag_finite_math_only = 0;
  options.x_flag_complex_method = exact_complex_method;
  options.x_flag_errno_math |= has_call;
  set_function_options(options);
}

} // namespace

void note_float_licences(Body &body) {
  // One note serves a line's statements that follow one another.
  tree noted = NULL_TREE;
  for (Statement &statement : body.statements) {
    if (!is_gimple_assign(statement.gimple_statement))
      noted = NULL_TREE;
    if (!has_licence(statement.gimple_statement))
      continue;
    tree site = site_at(statement.where);
    if (!noted || !operand_equal_p(noted, site))
      statement.before.note_unchecked(
          PROMISE(FLOAT_LICENCE), statement.where,
          "floating-point arithmetic that a flag lets the compiler change");
    noted = is_gimple_assign(statement.gimple_statement) ? site : NULL_TREE;
  }
}

void withdraw_float_licences(Body &body, const Withdrawn &withdrawn) {
  bool is_exact = false, has_call = false;
  for (Statement &statement : body.statements) {
    gimple *arithmetic = statement.gimple_statement;
    if (!has_licence(arithmetic) || !withdrawn.at(PROMISE(FLOAT_LICENCE), statement.where))
      continue;
    is_exact |= needs_exact_function(arithmetic);
    has_call |= is_gimple_call(arithmetic);
    put_barriers_around(statement);
  }
  if (is_exact)
    make_function_exact(has_call);
}

} // namespace bisect_gcc
