#include "client/adapters/llvm/audit/verifier_check.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/IR/Verifier.h>

#include "client/adapters/llvm/audit/child.h"
#include "client/adapters/llvm/base/code_hash.h"

namespace bisect_llvm::audit {
namespace {

Findings invalid(llvm::StringRef symbol, llvm::StringRef complaint) {
  constexpr size_t shown_bytes = 2000;
  Findings findings;
  findings.notes.push_back({NOTE_KIND(INVALID), "", symbol.str(), "", 0,
                            complaint.take_front(shown_bytes).trim().str()});
  return findings;
}

bool verify_machine_code(const llvm::MachineFunction &function, llvm::Pass *pass) {
  // The target has said that it does not expect this function to pass.
  if (function.getProperties().hasProperty(
          llvm::MachineFunctionProperties::Property::FailsVerification))
    return true;
#if LLVM_VERSION_MAJOR >= 20
  return function.verify(pass, nullptr, &llvm::errs(), /*AbortOnError=*/false);
#else
  return function.verify(pass, nullptr, /*AbortOnError=*/false);
#endif
}

} // namespace

// Legacy passes tell us nothing about changes, and others may be wrong about them.
uint64_t VerifierCheck::fingerprint(const Body &body) const {
  if (!body.machine)
    return hash_ir(*body.function);
  CodeHash hash;
  hash.add(hash_machine_code(*body.machine));
  const llvm::MachineRegisterInfo &registers = body.machine->getRegInfo();
  for (unsigned i = 0; i < registers.getNumVirtRegs(); i++)
    hash.add(registers.getRegClassOrRegBank(llvm::Register::index2VirtReg(i)).getOpaqueValue());
  for (const llvm::MachineBasicBlock &block : *body.machine)
    if (registers.tracksLiveness())
      for (const auto &live : block.liveins())
        hash.add(static_cast<unsigned>(live.PhysReg));
  return hash.value();
}

// Returns nothing if the code is valid.
std::string VerifierCheck::complaint_about(const Body &body) const {
  std::string text;
  if (!body.machine) {
    llvm::raw_string_ostream stream(text);
    llvm::verifyFunction(*body.function, &stream);
    return stream.str();
  }
  if (verify_machine_code(*body.machine, pass_))
    return text;
  // It prints the whole function before its first complaint.
  text = child_capture_errors([&] { verify_machine_code(*body.machine, pass_); });
  const size_t start = text.find("*** Bad machine code");
  return start == std::string::npos ? "Bad machine code" : text.substr(start);
}

Findings VerifierCheck::compare(const Bodies &bodies) {
  for (const Body &body : bodies)
    if (const std::string complaint = complaint_about(body); !complaint.empty())
      return invalid(symbol_of(*body.function), complaint);
  return {};
}

Findings VerifierCheck::check_module() {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (!llvm::verifyModule(module_, &stream))
    return {};
  Findings in_function = compare(Program{module_, nullptr}.bodies());
  return in_function.notes.empty() ? invalid("", stream.str()) : in_function;
}

} // namespace bisect_llvm::audit
