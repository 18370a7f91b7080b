; Checks an adapter that was built on demand, in a program that reads IR. It has no pointers, since
; versions of LLVM spell them differently.
declare i32 @sink(i32)

define internal i32 @scale(i32 %value, i32 %factor) {
  %product = mul i32 %value, %factor
  %quotient = udiv i32 %product, 7
  ret i32 %quotient
}

define i32 @total(i32 %count, i32 %seed) {
entry:
  br label %test

test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %goes_on = icmp slt i32 %i, %count
  br i1 %goes_on, label %body, label %done

body:
  %fixed = call i32 @scale(i32 %seed, i32 8)
  %mixed = xor i32 %i, %fixed
  %more = add i32 %sum, %mixed
  %next = add nsw i32 %i, 1
  br label %test

done:
  %result = call i32 @sink(i32 %sum)
  ret i32 %result
}
