#include "client/adapters/gcc/examine/calls.h"

#include <fold-const.h>

#include "client/adapters/gcc/examine/version.h"
#include "client/checks/reliance.h"

namespace bisect_gcc {
namespace {

// A lambda that is called through a pointer gets null for `this`.
bool may_take_null(tree function) { return function && DECL_LAMBDA_FUNCTION_P(function); }

// Returns the positions of the arguments that must not be null.
std::vector<unsigned> nonnull_arguments(const gimple *statement) {
  std::vector<unsigned> positions;
  if (!is_gimple_call(statement) || !gimple_call_fntype(statement) ||
      may_take_null(gimple_call_fndecl(statement)))
    return positions;
  bitmap listed = get_nonnull_args(gimple_call_fntype(statement));
  for (unsigned i = 0; listed && i < gimple_call_num_args(statement); i++)
    if (tree argument = gimple_call_arg(statement, i);
        POINTER_TYPE_P(TREE_TYPE(argument)) && TREE_CODE(argument) != ADDR_EXPR &&
        is_gimple_val(argument) && (bitmap_empty_p(listed) || bitmap_bit_p(listed, int(i))))
      positions.push_back(i);
  BITMAP_FREE(listed);
  return positions;
}

// The function relies on these too, so its own line is a second place of the promise.
std::vector<tree> nonnull_parameters() {
  std::vector<tree> parameters;
  for (tree parameter : current_parameters())
    if (POINTER_TYPE_P(TREE_TYPE(parameter)) && is_gimple_reg(parameter) &&
        nonnull_arg_p(parameter) && !may_take_null(cfun->decl))
      parameters.push_back(parameter);
  return parameters;
}

bool assumes_alignment(const gimple *statement) {
  return gimple_call_builtin_p(statement, BUILT_IN_ASSUME_ALIGNED) &&
         gimple_call_num_args(statement) == 2 && integer_pow2p(gimple_call_arg(statement, 1));
}

void check_assumed_alignment(Statement &statement) {
  Code &code = statement.before;
  const gimple *call = statement.gimple_statement;
  const uint64_t alignment = tree_to_uhwi(gimple_call_arg(call, 1));
  tree excess =
      code.compute(BIT_AND_EXPR, sizetype, code.convert(sizetype, gimple_call_arg(call, 0)),
                   size_int(alignment - 1));
  code.check_values(code.compare(NE_EXPR, excess, 0), PROMISE(ALIGNMENT), statement.where,
                    "an address that is assumed to be a multiple of %u is %u past one",
                    int64_t(alignment), excess);
}

// C++ puts such a call, with no location, at the end of a function that must return a value.
bool is_missing_return(const Statement &statement) {
  return !cfun->cfg &&
         LOCATION_LOCUS(gimple_location(statement.gimple_statement)) == BUILTINS_LOCATION;
}

location_t place_of_unreachable(const Statement &statement) {
  return is_missing_return(statement) ? cfun->function_end_locus : statement.where;
}

std::vector<std::pair<std::string, location_t>> library_definitions() {
  std::vector<std::pair<std::string, location_t>> found;
  for (cgraph_node *node = symtab->first_function(); node; node = symtab->next_function(node))
    if (tree function = node->decl; node->definition && TREE_PUBLIC(function) &&
                                    !DECL_EXTERNAL(function) &&
                                    (fndecl_built_in_p(function, BUILT_IN_NORMAL) ||
                                     DECL_IS_REPLACEABLE_OPERATOR_NEW_P(function)))
      found.emplace_back(node->asm_name(), DECL_SOURCE_LOCATION(function));
  return found;
}

} // namespace

void check_unreachable(Statement &statement) {
  if (is_unreachable(statement.gimple_statement))
    statement.before.check(1, PROMISE(UNREACHABLE), place_of_unreachable(statement),
                           is_missing_return(statement)
                               ? "a function ends without returning a value"
                               : "code that is marked as unreachable runs");
}

void check_calls(Body &body) {
  for (tree parameter : nonnull_parameters())
    body.entry.check(body.entry.compare(EQ_EXPR, body.entry.conceal(parameter), 0),
                     PROMISE(NOT_NULL), DECL_SOURCE_LOCATION(cfun->decl),
                     quoted_name(parameter, "a parameter") + " is null, which it must not be");
  for (Statement &statement : body.statements) {
    gimple *call = statement.gimple_statement;
    Code &code = statement.before;
    check_unreachable(statement);
    // The program goes on, as it does unoptimized.
    statement.removed |= is_unreachable(call);
    if (is_assumption(call))
      code.note_unchecked(PROMISE(UNREACHABLE), statement.where, "an assumption may be false");
    if (assumes_alignment(call))
      check_assumed_alignment(statement);
    for (const unsigned i : nonnull_arguments(call))
      code.check(code.compare(EQ_EXPR, gimple_call_arg(call, i), 0), PROMISE(NOT_NULL),
                 statement.where,
                 "argument " + std::to_string(i + 1) + " of " +
                     quoted_name(gimple_call_fndecl(call) ?: gimple_call_fn(call), "a call") +
                     " is null, which it must not be");
  }
}

void note_reliances(Body &body) {
  // The optimizer may call such a function where the program does not, so every function notes it.
  static const auto definitions = library_definitions();
  for (const auto &[symbol, where] : definitions)
    body.entry.note_unchecked(reliance_of_definition(symbol.c_str()), where,
                              "the program defines " + symbol);
  for (Statement &statement : body.statements) {
    const gimple *call = statement.gimple_statement;
    tree callee = is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
    if (!callee || !DECL_EXTERNAL(callee) || !DECL_NAME(callee))
      continue;
    const std::string name = IDENTIFIER_POINTER(DECL_NAME(callee));
    if (const Promise promise = reliance_of_call(name.c_str()))
      statement.before.note_unchecked(promise, statement.where, "a call of " + name);
  }
}

void withdraw_calls(Body &body, const Withdrawn &withdrawn) {
  if (withdrawn.at(PROMISE(NOT_NULL), DECL_SOURCE_LOCATION(cfun->decl)))
    for (tree parameter : nonnull_parameters())
      body.entry.write(parameter, body.entry.conceal(parameter));
  for (Statement &statement : body.statements) {
    gimple *call = statement.gimple_statement;
    // A sanitizer gives a function's first line for a missing return.
    if (is_unreachable(call))
      statement.removed |= withdrawn.at(PROMISE(UNREACHABLE), place_of_unreachable(statement)) ||
                           withdrawn.at(PROMISE(UNREACHABLE), DECL_SOURCE_LOCATION(cfun->decl));
    statement.removed |= is_assumption(call) && withdrawn.at(PROMISE(UNREACHABLE), statement.where);
    if (assumes_alignment(call) && withdrawn.at(PROMISE(ALIGNMENT), statement.where))
      gimple_call_set_arg(call, 1, size_one_node);
    if (withdrawn.at(PROMISE(NOT_NULL), statement.where))
      for (const unsigned i : nonnull_arguments(call))
        gimple_call_set_arg(call, i, statement.before.conceal(gimple_call_arg(call, i)));
  }
}

} // namespace bisect_gcc
