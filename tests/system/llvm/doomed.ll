; Instruction selection for x86 gives up on this AArch64 intrinsic, with a fatal error.
declare void @llvm.aarch64.clrex()
define void @doomed() {
  call void @llvm.aarch64.clrex()
  ret void
}
