target triple = "nvptx64-nvidia-cuda"

define i32 @square(i32 %x) {
  %result = mul i32 %x, %x
  ret i32 %result
}
