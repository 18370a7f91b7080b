llvm_sources += \
	client/adapters/llvm/gate/codegen_changes.cc client/adapters/llvm/gate/codegen_changes.h \
	client/adapters/llvm/gate/codegen_gate.cc client/adapters/llvm/gate/codegen_gate.h \
	client/adapters/llvm/gate/combiners.cc client/adapters/llvm/gate/combiners.h \
	client/adapters/llvm/gate/compilation.cc client/adapters/llvm/gate/compilation.h \
	client/adapters/llvm/gate/crash_handler.cc client/adapters/llvm/gate/crash_handler.h \
	client/adapters/llvm/gate/dump.cc client/adapters/llvm/gate/dump.h \
	client/adapters/llvm/gate/dump_part.cc client/adapters/llvm/gate/dump_part.h \
	client/adapters/llvm/gate/global_gate.cc client/adapters/llvm/gate/global_gate.h \
	client/adapters/llvm/gate/ir_gate.cc client/adapters/llvm/gate/ir_gate.h \
	client/adapters/llvm/gate/warnings.cc client/adapters/llvm/gate/warnings.h
