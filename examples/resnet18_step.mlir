#loc2 = loc(unknown)
#loc133 = loc("conv1.weight")
#loc134 = loc("bn1.weight")
#loc135 = loc("bn1.bias")
#loc136 = loc("layer1.0.conv1.weight")
#loc137 = loc("layer1.0.bn1.weight")
#loc138 = loc("layer1.0.bn1.bias")
#loc139 = loc("layer1.0.conv2.weight")
#loc140 = loc("layer1.0.bn2.weight")
#loc141 = loc("layer1.0.bn2.bias")
#loc142 = loc("layer1.1.conv1.weight")
#loc143 = loc("layer1.1.bn1.weight")
#loc144 = loc("layer1.1.bn1.bias")
#loc145 = loc("layer1.1.conv2.weight")
#loc146 = loc("layer1.1.bn2.weight")
#loc147 = loc("layer1.1.bn2.bias")
#loc148 = loc("layer2.0.conv1.weight")
#loc149 = loc("layer2.0.bn1.weight")
#loc150 = loc("layer2.0.bn1.bias")
#loc151 = loc("layer2.0.conv2.weight")
#loc152 = loc("layer2.0.bn2.weight")
#loc153 = loc("layer2.0.bn2.bias")
#loc154 = loc("layer2.0.downsample.0.weight")
#loc155 = loc("layer2.0.downsample.1.weight")
#loc156 = loc("layer2.0.downsample.1.bias")
#loc157 = loc("layer2.1.conv1.weight")
#loc158 = loc("layer2.1.bn1.weight")
#loc159 = loc("layer2.1.bn1.bias")
#loc160 = loc("layer2.1.conv2.weight")
#loc161 = loc("layer2.1.bn2.weight")
#loc162 = loc("layer2.1.bn2.bias")
#loc163 = loc("layer3.0.conv1.weight")
#loc164 = loc("layer3.0.bn1.weight")
#loc165 = loc("layer3.0.bn1.bias")
#loc166 = loc("layer3.0.conv2.weight")
#loc167 = loc("layer3.0.bn2.weight")
#loc168 = loc("layer3.0.bn2.bias")
#loc169 = loc("layer3.0.downsample.0.weight")
#loc170 = loc("layer3.0.downsample.1.weight")
#loc171 = loc("layer3.0.downsample.1.bias")
#loc172 = loc("layer3.1.conv1.weight")
#loc173 = loc("layer3.1.bn1.weight")
#loc174 = loc("layer3.1.bn1.bias")
#loc175 = loc("layer3.1.conv2.weight")
#loc176 = loc("layer3.1.bn2.weight")
#loc177 = loc("layer3.1.bn2.bias")
#loc178 = loc("layer4.0.conv1.weight")
#loc179 = loc("layer4.0.bn1.weight")
#loc180 = loc("layer4.0.bn1.bias")
#loc181 = loc("layer4.0.conv2.weight")
#loc182 = loc("layer4.0.bn2.weight")
#loc183 = loc("layer4.0.bn2.bias")
#loc184 = loc("layer4.0.downsample.0.weight")
#loc185 = loc("layer4.0.downsample.1.weight")
#loc186 = loc("layer4.0.downsample.1.bias")
#loc187 = loc("layer4.1.conv1.weight")
#loc188 = loc("layer4.1.bn1.weight")
#loc189 = loc("layer4.1.bn1.bias")
#loc190 = loc("layer4.1.conv2.weight")
#loc191 = loc("layer4.1.bn2.weight")
#loc192 = loc("layer4.1.bn2.bias")
#loc193 = loc("fc.weight")
#loc194 = loc("fc.bias")
#loc195 = loc("bn1.running_mean")
#loc196 = loc("bn1.running_var")
#loc197 = loc("bn1.num_batches_tracked")
#loc198 = loc("layer1.0.bn1.running_mean")
#loc199 = loc("layer1.0.bn1.running_var")
#loc200 = loc("layer1.0.bn1.num_batches_tracked")
#loc201 = loc("layer1.0.bn2.running_mean")
#loc202 = loc("layer1.0.bn2.running_var")
#loc203 = loc("layer1.0.bn2.num_batches_tracked")
#loc204 = loc("layer1.1.bn1.running_mean")
#loc205 = loc("layer1.1.bn1.running_var")
#loc206 = loc("layer1.1.bn1.num_batches_tracked")
#loc207 = loc("layer1.1.bn2.running_mean")
#loc208 = loc("layer1.1.bn2.running_var")
#loc209 = loc("layer1.1.bn2.num_batches_tracked")
#loc210 = loc("layer2.0.bn1.running_mean")
#loc211 = loc("layer2.0.bn1.running_var")
#loc212 = loc("layer2.0.bn1.num_batches_tracked")
#loc213 = loc("layer2.0.bn2.running_mean")
#loc214 = loc("layer2.0.bn2.running_var")
#loc215 = loc("layer2.0.bn2.num_batches_tracked")
#loc216 = loc("layer2.0.downsample.1.running_mean")
#loc217 = loc("layer2.0.downsample.1.running_var")
#loc218 = loc("layer2.0.downsample.1.num_batches_tracked")
#loc219 = loc("layer2.1.bn1.running_mean")
#loc220 = loc("layer2.1.bn1.running_var")
#loc221 = loc("layer2.1.bn1.num_batches_tracked")
#loc222 = loc("layer2.1.bn2.running_mean")
#loc223 = loc("layer2.1.bn2.running_var")
#loc224 = loc("layer2.1.bn2.num_batches_tracked")
#loc225 = loc("layer3.0.bn1.running_mean")
#loc226 = loc("layer3.0.bn1.running_var")
#loc227 = loc("layer3.0.bn1.num_batches_tracked")
#loc228 = loc("layer3.0.bn2.running_mean")
#loc229 = loc("layer3.0.bn2.running_var")
#loc230 = loc("layer3.0.bn2.num_batches_tracked")
#loc231 = loc("layer3.0.downsample.1.running_mean")
#loc232 = loc("layer3.0.downsample.1.running_var")
#loc233 = loc("layer3.0.downsample.1.num_batches_tracked")
#loc234 = loc("layer3.1.bn1.running_mean")
#loc235 = loc("layer3.1.bn1.running_var")
#loc236 = loc("layer3.1.bn1.num_batches_tracked")
#loc237 = loc("layer3.1.bn2.running_mean")
#loc238 = loc("layer3.1.bn2.running_var")
#loc239 = loc("layer3.1.bn2.num_batches_tracked")
#loc240 = loc("layer4.0.bn1.running_mean")
#loc241 = loc("layer4.0.bn1.running_var")
#loc242 = loc("layer4.0.bn1.num_batches_tracked")
#loc243 = loc("layer4.0.bn2.running_mean")
#loc244 = loc("layer4.0.bn2.running_var")
#loc245 = loc("layer4.0.bn2.num_batches_tracked")
#loc246 = loc("layer4.0.downsample.1.running_mean")
#loc247 = loc("layer4.0.downsample.1.running_var")
#loc248 = loc("layer4.0.downsample.1.num_batches_tracked")
#loc249 = loc("layer4.1.bn1.running_mean")
#loc250 = loc("layer4.1.bn1.running_var")
#loc251 = loc("layer4.1.bn1.num_batches_tracked")
#loc252 = loc("layer4.1.bn2.running_mean")
#loc253 = loc("layer4.1.bn2.running_var")
#loc254 = loc("layer4.1.bn2.num_batches_tracked")
#loc255 = loc("inputs[0]")
#loc256 = loc("target")
module {
  graph.func private @cell_grad(
      %arg0: tensor<i64> loc(unknown),
      %arg1: tensor<4x10xf32> loc(unknown),
      %arg2: tensor<4xi64> loc(unknown),
      %arg3: tensor<10x512xf32> loc(unknown),
      %arg4: tensor<4x512xf32> loc(unknown),
      %arg5: tensor<4x512x2x2xf32> loc(unknown),
      %arg6: tensor<4x512x2x2xf32> loc(unknown),
      %arg7: tensor<512xf32> loc(unknown),
      %arg8: tensor<512xf32> loc(unknown),
      %arg9: tensor<512xf32> loc(unknown),
      %arg10: tensor<512x512x3x3xf32> loc(unknown),
      %arg11: tensor<4x512x2x2xf32> loc(unknown),
      %arg12: tensor<4x512x2x2xf32> loc(unknown),
      %arg13: tensor<512xf32> loc(unknown),
      %arg14: tensor<512xf32> loc(unknown),
      %arg15: tensor<512xf32> loc(unknown),
      %arg16: tensor<512x512x3x3xf32> loc(unknown),
      %arg17: tensor<4x512x2x2xf32> loc(unknown),
      %arg18: tensor<4x512x2x2xf32> loc(unknown),
      %arg19: tensor<512xf32> loc(unknown),
      %arg20: tensor<512xf32> loc(unknown),
      %arg21: tensor<512xf32> loc(unknown),
      %arg22: tensor<512x256x1x1xf32> loc(unknown),
      %arg23: tensor<4x256x4x4xf32> loc(unknown),
      %arg24: tensor<4x512x2x2xf32> loc(unknown),
      %arg25: tensor<512xf32> loc(unknown),
      %arg26: tensor<512xf32> loc(unknown),
      %arg27: tensor<512xf32> loc(unknown),
      %arg28: tensor<512x512x3x3xf32> loc(unknown),
      %arg29: tensor<4x512x2x2xf32> loc(unknown),
      %arg30: tensor<4x512x2x2xf32> loc(unknown),
      %arg31: tensor<512xf32> loc(unknown),
      %arg32: tensor<512xf32> loc(unknown),
      %arg33: tensor<512xf32> loc(unknown),
      %arg34: tensor<512x256x3x3xf32> loc(unknown),
      %arg35: tensor<4x256x4x4xf32> loc(unknown),
      %arg36: tensor<256xf32> loc(unknown),
      %arg37: tensor<256xf32> loc(unknown),
      %arg38: tensor<256xf32> loc(unknown),
      %arg39: tensor<256x256x3x3xf32> loc(unknown),
      %arg40: tensor<4x256x4x4xf32> loc(unknown),
      %arg41: tensor<4x256x4x4xf32> loc(unknown),
      %arg42: tensor<256xf32> loc(unknown),
      %arg43: tensor<256xf32> loc(unknown),
      %arg44: tensor<256xf32> loc(unknown),
      %arg45: tensor<256x256x3x3xf32> loc(unknown),
      %arg46: tensor<4x256x4x4xf32> loc(unknown),
      %arg47: tensor<4x256x4x4xf32> loc(unknown),
      %arg48: tensor<256xf32> loc(unknown),
      %arg49: tensor<256xf32> loc(unknown),
      %arg50: tensor<256xf32> loc(unknown),
      %arg51: tensor<256x128x1x1xf32> loc(unknown),
      %arg52: tensor<4x128x8x8xf32> loc(unknown),
      %arg53: tensor<4x256x4x4xf32> loc(unknown),
      %arg54: tensor<256xf32> loc(unknown),
      %arg55: tensor<256xf32> loc(unknown),
      %arg56: tensor<256xf32> loc(unknown),
      %arg57: tensor<256x256x3x3xf32> loc(unknown),
      %arg58: tensor<4x256x4x4xf32> loc(unknown),
      %arg59: tensor<4x256x4x4xf32> loc(unknown),
      %arg60: tensor<256xf32> loc(unknown),
      %arg61: tensor<256xf32> loc(unknown),
      %arg62: tensor<256xf32> loc(unknown),
      %arg63: tensor<256x128x3x3xf32> loc(unknown),
      %arg64: tensor<4x128x8x8xf32> loc(unknown),
      %arg65: tensor<128xf32> loc(unknown),
      %arg66: tensor<128xf32> loc(unknown),
      %arg67: tensor<128xf32> loc(unknown),
      %arg68: tensor<128x128x3x3xf32> loc(unknown),
      %arg69: tensor<4x128x8x8xf32> loc(unknown),
      %arg70: tensor<4x128x8x8xf32> loc(unknown),
      %arg71: tensor<128xf32> loc(unknown),
      %arg72: tensor<128xf32> loc(unknown),
      %arg73: tensor<128xf32> loc(unknown),
      %arg74: tensor<128x128x3x3xf32> loc(unknown),
      %arg75: tensor<4x128x8x8xf32> loc(unknown),
      %arg76: tensor<4x128x8x8xf32> loc(unknown),
      %arg77: tensor<128xf32> loc(unknown),
      %arg78: tensor<128xf32> loc(unknown),
      %arg79: tensor<128xf32> loc(unknown),
      %arg80: tensor<128x64x1x1xf32> loc(unknown),
      %arg81: tensor<4x64x16x16xf32> loc(unknown),
      %arg82: tensor<4x128x8x8xf32> loc(unknown),
      %arg83: tensor<128xf32> loc(unknown),
      %arg84: tensor<128xf32> loc(unknown),
      %arg85: tensor<128xf32> loc(unknown),
      %arg86: tensor<128x128x3x3xf32> loc(unknown),
      %arg87: tensor<4x128x8x8xf32> loc(unknown),
      %arg88: tensor<4x128x8x8xf32> loc(unknown),
      %arg89: tensor<128xf32> loc(unknown),
      %arg90: tensor<128xf32> loc(unknown),
      %arg91: tensor<128xf32> loc(unknown),
      %arg92: tensor<128x64x3x3xf32> loc(unknown),
      %arg93: tensor<4x64x16x16xf32> loc(unknown),
      %arg94: tensor<64xf32> loc(unknown),
      %arg95: tensor<64xf32> loc(unknown),
      %arg96: tensor<64xf32> loc(unknown),
      %arg97: tensor<64x64x3x3xf32> loc(unknown),
      %arg98: tensor<4x64x16x16xf32> loc(unknown),
      %arg99: tensor<4x64x16x16xf32> loc(unknown),
      %arg100: tensor<64xf32> loc(unknown),
      %arg101: tensor<64xf32> loc(unknown),
      %arg102: tensor<64xf32> loc(unknown),
      %arg103: tensor<64x64x3x3xf32> loc(unknown),
      %arg104: tensor<4x64x16x16xf32> loc(unknown),
      %arg105: tensor<4x64x16x16xf32> loc(unknown),
      %arg106: tensor<64xf32> loc(unknown),
      %arg107: tensor<64xf32> loc(unknown),
      %arg108: tensor<64xf32> loc(unknown),
      %arg109: tensor<64x64x3x3xf32> loc(unknown),
      %arg110: tensor<4x64x16x16xf32> loc(unknown),
      %arg111: tensor<4x64x16x16xf32> loc(unknown),
      %arg112: tensor<64xf32> loc(unknown),
      %arg113: tensor<64xf32> loc(unknown),
      %arg114: tensor<64xf32> loc(unknown),
      %arg115: tensor<64x64x3x3xf32> loc(unknown),
      %arg116: tensor<4x64x16x16xf32> loc(unknown),
      %arg117: tensor<4x64x32x32xf32> loc(unknown),
      %arg118: tensor<4x64x32x32xf32> loc(unknown),
      %arg119: tensor<64xf32> loc(unknown),
      %arg120: tensor<64xf32> loc(unknown),
      %arg121: tensor<64xf32> loc(unknown),
      %arg122: tensor<4x3x64x64xf32> loc(unknown))
    -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>,
      tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
      tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
      tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
      tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>, tensor<128xf32>, tensor<128xf32>,
      tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
      tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
      tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x128x1x1xf32>,
      tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
      tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<512x256x3x3xf32>,
      tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
      tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
      tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
      tensor<10x512xf32>, tensor<10xf32>) {
    %0 = graph.cast %arg0 : (tensor<i64>) -> tensor<f32> loc(#loc3)
    %1 = graph.constant dense<1.000000e+00> : tensor<f32> loc(#loc4)
    %2 = graph.div %1, %0 : tensor<f32> loc(#loc3)
    %3 = graph.cross_entropy_grad %2, %arg1, %arg2 reduction sum : (tensor<f32>, tensor<4x10xf32>, tensor<4xi64>) -> tensor<4x10xf32> loc(#loc3)
    %4 = graph.matmul %3, %arg3 : (tensor<4x10xf32>, tensor<10x512xf32>) -> tensor<4x512xf32> loc(#loc5)
    %5 = graph.matmul %3, %arg4 transpose_a : (tensor<4x10xf32>, tensor<4x512xf32>) -> tensor<10x512xf32> loc(#loc5)
    %6 = graph.reduce_sum %3 axes [0] keep_dims : (tensor<4x10xf32>) -> tensor<1x10xf32> loc(#loc5)
    %7 = graph.constant dense<10> : tensor<1xi64> loc(#loc6)
    %8 = graph.reshape %6, %7 : (tensor<1x10xf32>, tensor<1xi64>) -> tensor<10xf32> loc(#loc5)
    %9 = graph.constant dense<[4, 512, 1, 1]> : tensor<4xi64> loc(#loc7)
    %10 = graph.reshape %4, %9 : (tensor<4x512xf32>, tensor<4xi64>) -> tensor<4x512x1x1xf32> loc(#loc7)
    %11 = graph.constant dense<4.000000e+00> : tensor<f32> loc(#loc8)
    %12 = graph.div %10, %11 : (tensor<4x512x1x1xf32>, tensor<f32>) -> tensor<4x512x1x1xf32> loc(#loc9)
    %13 = graph.constant dense<[4, 512, 2, 2]> : tensor<4xi64> loc(#loc9)
    %14 = graph.broadcast_to %12, %13 : (tensor<4x512x1x1xf32>, tensor<4xi64>) -> tensor<4x512x2x2xf32> loc(#loc9)
    %15 = graph.relu_grad %14, %arg5 : tensor<4x512x2x2xf32> loc(#loc10)
    %dx, %dscale, %dbias = graph.batch_norm_grad %15, %arg6, %arg7, %arg8, %arg9 : (tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc11)
    %16 = graph.constant dense<[4, 512, 2, 2]> : tensor<4xi64> loc(#loc12)
    %17 = graph.conv2d_backprop_input %dx, %arg10, %16 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<512x512x3x3xf32>, tensor<4xi64>) -> tensor<4x512x2x2xf32> loc(#loc12)
    %18 = graph.constant dense<[512, 512, 3, 3]> : tensor<4xi64> loc(#loc13)
    %19 = graph.conv2d_backprop_filter %dx, %arg11, %18 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<4xi64>) -> tensor<512x512x3x3xf32> loc(#loc12)
    %20 = graph.relu_grad %17, %arg11 : tensor<4x512x2x2xf32> loc(#loc10)
    %dx_0, %dscale_1, %dbias_2 = graph.batch_norm_grad %20, %arg12, %arg13, %arg14, %arg15 : (tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc14)
    %21 = graph.constant dense<[4, 512, 2, 2]> : tensor<4xi64> loc(#loc15)
    %22 = graph.conv2d_backprop_input %dx_0, %arg16, %21 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<512x512x3x3xf32>, tensor<4xi64>) -> tensor<4x512x2x2xf32> loc(#loc15)
    %23 = graph.conv2d_backprop_filter %dx_0, %arg17, %18 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<4xi64>) -> tensor<512x512x3x3xf32> loc(#loc15)
    %24 = graph.add %15, %22 : tensor<4x512x2x2xf32> loc(#loc15)
    %25 = graph.relu_grad %24, %arg17 : tensor<4x512x2x2xf32> loc(#loc16)
    %dx_3, %dscale_4, %dbias_5 = graph.batch_norm_grad %25, %arg18, %arg19, %arg20, %arg21 : (tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc17)
    %26 = graph.constant dense<[4, 256, 4, 4]> : tensor<4xi64> loc(#loc18)
    %27 = graph.conv2d_backprop_input %dx_3, %arg22, %26 strides [2, 2] : (tensor<4x512x2x2xf32>, tensor<512x256x1x1xf32>, tensor<4xi64>) -> tensor<4x256x4x4xf32> loc(#loc18)
    %28 = graph.constant dense<[512, 256, 1, 1]> : tensor<4xi64> loc(#loc19)
    %29 = graph.conv2d_backprop_filter %dx_3, %arg23, %28 strides [2, 2] : (tensor<4x512x2x2xf32>, tensor<4x256x4x4xf32>, tensor<4xi64>) -> tensor<512x256x1x1xf32> loc(#loc18)
    %dx_6, %dscale_7, %dbias_8 = graph.batch_norm_grad %25, %arg24, %arg25, %arg26, %arg27 : (tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc20)
    %30 = graph.constant dense<[4, 512, 2, 2]> : tensor<4xi64> loc(#loc21)
    %31 = graph.conv2d_backprop_input %dx_6, %arg28, %30 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<512x512x3x3xf32>, tensor<4xi64>) -> tensor<4x512x2x2xf32> loc(#loc21)
    %32 = graph.conv2d_backprop_filter %dx_6, %arg29, %18 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<4xi64>) -> tensor<512x512x3x3xf32> loc(#loc21)
    %33 = graph.relu_grad %31, %arg29 : tensor<4x512x2x2xf32> loc(#loc16)
    %dx_9, %dscale_10, %dbias_11 = graph.batch_norm_grad %33, %arg30, %arg31, %arg32, %arg33 : (tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc22)
    %34 = graph.constant dense<[4, 256, 4, 4]> : tensor<4xi64> loc(#loc23)
    %35 = graph.conv2d_backprop_input %dx_9, %arg34, %34 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<512x256x3x3xf32>, tensor<4xi64>) -> tensor<4x256x4x4xf32> loc(#loc23)
    %36 = graph.constant dense<[512, 256, 3, 3]> : tensor<4xi64> loc(#loc24)
    %37 = graph.conv2d_backprop_filter %dx_9, %arg23, %36 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<4x256x4x4xf32>, tensor<4xi64>) -> tensor<512x256x3x3xf32> loc(#loc23)
    %38 = graph.add %27, %35 : tensor<4x256x4x4xf32> loc(#loc23)
    %39 = graph.relu_grad %38, %arg23 : tensor<4x256x4x4xf32> loc(#loc25)
    %dx_12, %dscale_13, %dbias_14 = graph.batch_norm_grad %39, %arg35, %arg36, %arg37, %arg38 : (tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc26)
    %40 = graph.constant dense<[4, 256, 4, 4]> : tensor<4xi64> loc(#loc27)
    %41 = graph.conv2d_backprop_input %dx_12, %arg39, %40 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<256x256x3x3xf32>, tensor<4xi64>) -> tensor<4x256x4x4xf32> loc(#loc27)
    %42 = graph.constant dense<[256, 256, 3, 3]> : tensor<4xi64> loc(#loc28)
    %43 = graph.conv2d_backprop_filter %dx_12, %arg40, %42 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<4xi64>) -> tensor<256x256x3x3xf32> loc(#loc27)
    %44 = graph.relu_grad %41, %arg40 : tensor<4x256x4x4xf32> loc(#loc25)
    %dx_15, %dscale_16, %dbias_17 = graph.batch_norm_grad %44, %arg41, %arg42, %arg43, %arg44 : (tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc29)
    %45 = graph.constant dense<[4, 256, 4, 4]> : tensor<4xi64> loc(#loc30)
    %46 = graph.conv2d_backprop_input %dx_15, %arg45, %45 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<256x256x3x3xf32>, tensor<4xi64>) -> tensor<4x256x4x4xf32> loc(#loc30)
    %47 = graph.conv2d_backprop_filter %dx_15, %arg46, %42 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<4xi64>) -> tensor<256x256x3x3xf32> loc(#loc30)
    %48 = graph.add %39, %46 : tensor<4x256x4x4xf32> loc(#loc30)
    %49 = graph.relu_grad %48, %arg46 : tensor<4x256x4x4xf32> loc(#loc31)
    %dx_18, %dscale_19, %dbias_20 = graph.batch_norm_grad %49, %arg47, %arg48, %arg49, %arg50 : (tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc32)
    %50 = graph.constant dense<[4, 128, 8, 8]> : tensor<4xi64> loc(#loc33)
    %51 = graph.conv2d_backprop_input %dx_18, %arg51, %50 strides [2, 2] : (tensor<4x256x4x4xf32>, tensor<256x128x1x1xf32>, tensor<4xi64>) -> tensor<4x128x8x8xf32> loc(#loc33)
    %52 = graph.constant dense<[256, 128, 1, 1]> : tensor<4xi64> loc(#loc34)
    %53 = graph.conv2d_backprop_filter %dx_18, %arg52, %52 strides [2, 2] : (tensor<4x256x4x4xf32>, tensor<4x128x8x8xf32>, tensor<4xi64>) -> tensor<256x128x1x1xf32> loc(#loc33)
    %dx_21, %dscale_22, %dbias_23 = graph.batch_norm_grad %49, %arg53, %arg54, %arg55, %arg56 : (tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc35)
    %54 = graph.constant dense<[4, 256, 4, 4]> : tensor<4xi64> loc(#loc36)
    %55 = graph.conv2d_backprop_input %dx_21, %arg57, %54 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<256x256x3x3xf32>, tensor<4xi64>) -> tensor<4x256x4x4xf32> loc(#loc36)
    %56 = graph.conv2d_backprop_filter %dx_21, %arg58, %42 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<4xi64>) -> tensor<256x256x3x3xf32> loc(#loc36)
    %57 = graph.relu_grad %55, %arg58 : tensor<4x256x4x4xf32> loc(#loc31)
    %dx_24, %dscale_25, %dbias_26 = graph.batch_norm_grad %57, %arg59, %arg60, %arg61, %arg62 : (tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc37)
    %58 = graph.constant dense<[4, 128, 8, 8]> : tensor<4xi64> loc(#loc38)
    %59 = graph.conv2d_backprop_input %dx_24, %arg63, %58 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<256x128x3x3xf32>, tensor<4xi64>) -> tensor<4x128x8x8xf32> loc(#loc38)
    %60 = graph.constant dense<[256, 128, 3, 3]> : tensor<4xi64> loc(#loc39)
    %61 = graph.conv2d_backprop_filter %dx_24, %arg52, %60 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<4x128x8x8xf32>, tensor<4xi64>) -> tensor<256x128x3x3xf32> loc(#loc38)
    %62 = graph.add %51, %59 : tensor<4x128x8x8xf32> loc(#loc38)
    %63 = graph.relu_grad %62, %arg52 : tensor<4x128x8x8xf32> loc(#loc40)
    %dx_27, %dscale_28, %dbias_29 = graph.batch_norm_grad %63, %arg64, %arg65, %arg66, %arg67 : (tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc41)
    %64 = graph.constant dense<[4, 128, 8, 8]> : tensor<4xi64> loc(#loc42)
    %65 = graph.conv2d_backprop_input %dx_27, %arg68, %64 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<128x128x3x3xf32>, tensor<4xi64>) -> tensor<4x128x8x8xf32> loc(#loc42)
    %66 = graph.constant dense<[128, 128, 3, 3]> : tensor<4xi64> loc(#loc43)
    %67 = graph.conv2d_backprop_filter %dx_27, %arg69, %66 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<4xi64>) -> tensor<128x128x3x3xf32> loc(#loc42)
    %68 = graph.relu_grad %65, %arg69 : tensor<4x128x8x8xf32> loc(#loc40)
    %dx_30, %dscale_31, %dbias_32 = graph.batch_norm_grad %68, %arg70, %arg71, %arg72, %arg73 : (tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc44)
    %69 = graph.constant dense<[4, 128, 8, 8]> : tensor<4xi64> loc(#loc45)
    %70 = graph.conv2d_backprop_input %dx_30, %arg74, %69 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<128x128x3x3xf32>, tensor<4xi64>) -> tensor<4x128x8x8xf32> loc(#loc45)
    %71 = graph.conv2d_backprop_filter %dx_30, %arg75, %66 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<4xi64>) -> tensor<128x128x3x3xf32> loc(#loc45)
    %72 = graph.add %63, %70 : tensor<4x128x8x8xf32> loc(#loc45)
    %73 = graph.relu_grad %72, %arg75 : tensor<4x128x8x8xf32> loc(#loc46)
    %dx_33, %dscale_34, %dbias_35 = graph.batch_norm_grad %73, %arg76, %arg77, %arg78, %arg79 : (tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc47)
    %74 = graph.constant dense<[4, 64, 16, 16]> : tensor<4xi64> loc(#loc48)
    %75 = graph.conv2d_backprop_input %dx_33, %arg80, %74 strides [2, 2] : (tensor<4x128x8x8xf32>, tensor<128x64x1x1xf32>, tensor<4xi64>) -> tensor<4x64x16x16xf32> loc(#loc48)
    %76 = graph.constant dense<[128, 64, 1, 1]> : tensor<4xi64> loc(#loc49)
    %77 = graph.conv2d_backprop_filter %dx_33, %arg81, %76 strides [2, 2] : (tensor<4x128x8x8xf32>, tensor<4x64x16x16xf32>, tensor<4xi64>) -> tensor<128x64x1x1xf32> loc(#loc48)
    %dx_36, %dscale_37, %dbias_38 = graph.batch_norm_grad %73, %arg82, %arg83, %arg84, %arg85 : (tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc50)
    %78 = graph.constant dense<[4, 128, 8, 8]> : tensor<4xi64> loc(#loc51)
    %79 = graph.conv2d_backprop_input %dx_36, %arg86, %78 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<128x128x3x3xf32>, tensor<4xi64>) -> tensor<4x128x8x8xf32> loc(#loc51)
    %80 = graph.conv2d_backprop_filter %dx_36, %arg87, %66 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<4xi64>) -> tensor<128x128x3x3xf32> loc(#loc51)
    %81 = graph.relu_grad %79, %arg87 : tensor<4x128x8x8xf32> loc(#loc46)
    %dx_39, %dscale_40, %dbias_41 = graph.batch_norm_grad %81, %arg88, %arg89, %arg90, %arg91 : (tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc52)
    %82 = graph.constant dense<[4, 64, 16, 16]> : tensor<4xi64> loc(#loc53)
    %83 = graph.conv2d_backprop_input %dx_39, %arg92, %82 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<128x64x3x3xf32>, tensor<4xi64>) -> tensor<4x64x16x16xf32> loc(#loc53)
    %84 = graph.constant dense<[128, 64, 3, 3]> : tensor<4xi64> loc(#loc54)
    %85 = graph.conv2d_backprop_filter %dx_39, %arg81, %84 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<4x64x16x16xf32>, tensor<4xi64>) -> tensor<128x64x3x3xf32> loc(#loc53)
    %86 = graph.add %75, %83 : tensor<4x64x16x16xf32> loc(#loc53)
    %87 = graph.relu_grad %86, %arg81 : tensor<4x64x16x16xf32> loc(#loc55)
    %dx_42, %dscale_43, %dbias_44 = graph.batch_norm_grad %87, %arg93, %arg94, %arg95, %arg96 : (tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc56)
    %88 = graph.constant dense<[4, 64, 16, 16]> : tensor<4xi64> loc(#loc57)
    %89 = graph.conv2d_backprop_input %dx_42, %arg97, %88 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<64x64x3x3xf32>, tensor<4xi64>) -> tensor<4x64x16x16xf32> loc(#loc57)
    %90 = graph.constant dense<[64, 64, 3, 3]> : tensor<4xi64> loc(#loc58)
    %91 = graph.conv2d_backprop_filter %dx_42, %arg98, %90 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<4xi64>) -> tensor<64x64x3x3xf32> loc(#loc57)
    %92 = graph.relu_grad %89, %arg98 : tensor<4x64x16x16xf32> loc(#loc55)
    %dx_45, %dscale_46, %dbias_47 = graph.batch_norm_grad %92, %arg99, %arg100, %arg101, %arg102 : (tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc59)
    %93 = graph.constant dense<[4, 64, 16, 16]> : tensor<4xi64> loc(#loc60)
    %94 = graph.conv2d_backprop_input %dx_45, %arg103, %93 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<64x64x3x3xf32>, tensor<4xi64>) -> tensor<4x64x16x16xf32> loc(#loc60)
    %95 = graph.conv2d_backprop_filter %dx_45, %arg104, %90 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<4xi64>) -> tensor<64x64x3x3xf32> loc(#loc60)
    %96 = graph.add %87, %94 : tensor<4x64x16x16xf32> loc(#loc60)
    %97 = graph.relu_grad %96, %arg104 : tensor<4x64x16x16xf32> loc(#loc61)
    %dx_48, %dscale_49, %dbias_50 = graph.batch_norm_grad %97, %arg105, %arg106, %arg107, %arg108 : (tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc62)
    %98 = graph.constant dense<[4, 64, 16, 16]> : tensor<4xi64> loc(#loc63)
    %99 = graph.conv2d_backprop_input %dx_48, %arg109, %98 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<64x64x3x3xf32>, tensor<4xi64>) -> tensor<4x64x16x16xf32> loc(#loc63)
    %100 = graph.conv2d_backprop_filter %dx_48, %arg110, %90 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<4xi64>) -> tensor<64x64x3x3xf32> loc(#loc63)
    %101 = graph.relu_grad %99, %arg110 : tensor<4x64x16x16xf32> loc(#loc61)
    %dx_51, %dscale_52, %dbias_53 = graph.batch_norm_grad %101, %arg111, %arg112, %arg113, %arg114 : (tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc64)
    %102 = graph.constant dense<[4, 64, 16, 16]> : tensor<4xi64> loc(#loc65)
    %103 = graph.conv2d_backprop_input %dx_51, %arg115, %102 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<64x64x3x3xf32>, tensor<4xi64>) -> tensor<4x64x16x16xf32> loc(#loc65)
    %104 = graph.conv2d_backprop_filter %dx_51, %arg116, %90 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<4xi64>) -> tensor<64x64x3x3xf32> loc(#loc65)
    %105 = graph.add %97, %103 : tensor<4x64x16x16xf32> loc(#loc65)
    %106 = graph.max_pool_grad %arg117, %arg116, %105 kernel [3, 3] strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x64x32x32xf32>, tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>) -> tensor<4x64x32x32xf32> loc(#loc66)
    %107 = graph.relu_grad %106, %arg117 : tensor<4x64x32x32xf32> loc(#loc67)
    %dx_54, %dscale_55, %dbias_56 = graph.batch_norm_grad %107, %arg118, %arg119, %arg120, %arg121 : (tensor<4x64x32x32xf32>, tensor<4x64x32x32xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x32x32xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc68)
    %108 = graph.constant dense<[64, 3, 7, 7]> : tensor<4xi64> loc(#loc69)
    %109 = graph.conv2d_backprop_filter %dx_54, %arg122, %108 strides [2, 2] pads [3, 3, 3, 3] : (tensor<4x64x32x32xf32>, tensor<4x3x64x64xf32>, tensor<4xi64>) -> tensor<64x3x7x7xf32> loc(#loc70)
    graph.return %109, %dscale_55, %dbias_56, %104, %dscale_52, %dbias_53, %100, %dscale_49,
        %dbias_50, %95, %dscale_46, %dbias_47, %91, %dscale_43, %dbias_44, %85, %dscale_40,
        %dbias_41, %80, %dscale_37, %dbias_38, %77, %dscale_34, %dbias_35, %71, %dscale_31,
        %dbias_32, %67, %dscale_28, %dbias_29, %61, %dscale_25, %dbias_26, %56, %dscale_22,
        %dbias_23, %53, %dscale_19, %dbias_20, %47, %dscale_16, %dbias_17, %43, %dscale_13,
        %dbias_14, %37, %dscale_10, %dbias_11, %32, %dscale_7, %dbias_8, %29, %dscale_4, %dbias_5,
        %23, %dscale_1, %dbias_2, %19, %dscale, %dbias, %5, %8
      : tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32> loc(#loc1)
  } loc(#loc1)
  graph.func private @cell(
      %arg0: tensor<64x3x7x7xf32> loc(unknown),
      %arg1: tensor<64xf32> loc(unknown),
      %arg2: tensor<64xf32> loc(unknown),
      %arg3: tensor<64x64x3x3xf32> loc(unknown),
      %arg4: tensor<64xf32> loc(unknown),
      %arg5: tensor<64xf32> loc(unknown),
      %arg6: tensor<64x64x3x3xf32> loc(unknown),
      %arg7: tensor<64xf32> loc(unknown),
      %arg8: tensor<64xf32> loc(unknown),
      %arg9: tensor<64x64x3x3xf32> loc(unknown),
      %arg10: tensor<64xf32> loc(unknown),
      %arg11: tensor<64xf32> loc(unknown),
      %arg12: tensor<64x64x3x3xf32> loc(unknown),
      %arg13: tensor<64xf32> loc(unknown),
      %arg14: tensor<64xf32> loc(unknown),
      %arg15: tensor<128x64x3x3xf32> loc(unknown),
      %arg16: tensor<128xf32> loc(unknown),
      %arg17: tensor<128xf32> loc(unknown),
      %arg18: tensor<128x128x3x3xf32> loc(unknown),
      %arg19: tensor<128xf32> loc(unknown),
      %arg20: tensor<128xf32> loc(unknown),
      %arg21: tensor<128x64x1x1xf32> loc(unknown),
      %arg22: tensor<128xf32> loc(unknown),
      %arg23: tensor<128xf32> loc(unknown),
      %arg24: tensor<128x128x3x3xf32> loc(unknown),
      %arg25: tensor<128xf32> loc(unknown),
      %arg26: tensor<128xf32> loc(unknown),
      %arg27: tensor<128x128x3x3xf32> loc(unknown),
      %arg28: tensor<128xf32> loc(unknown),
      %arg29: tensor<128xf32> loc(unknown),
      %arg30: tensor<256x128x3x3xf32> loc(unknown),
      %arg31: tensor<256xf32> loc(unknown),
      %arg32: tensor<256xf32> loc(unknown),
      %arg33: tensor<256x256x3x3xf32> loc(unknown),
      %arg34: tensor<256xf32> loc(unknown),
      %arg35: tensor<256xf32> loc(unknown),
      %arg36: tensor<256x128x1x1xf32> loc(unknown),
      %arg37: tensor<256xf32> loc(unknown),
      %arg38: tensor<256xf32> loc(unknown),
      %arg39: tensor<256x256x3x3xf32> loc(unknown),
      %arg40: tensor<256xf32> loc(unknown),
      %arg41: tensor<256xf32> loc(unknown),
      %arg42: tensor<256x256x3x3xf32> loc(unknown),
      %arg43: tensor<256xf32> loc(unknown),
      %arg44: tensor<256xf32> loc(unknown),
      %arg45: tensor<512x256x3x3xf32> loc(unknown),
      %arg46: tensor<512xf32> loc(unknown),
      %arg47: tensor<512xf32> loc(unknown),
      %arg48: tensor<512x512x3x3xf32> loc(unknown),
      %arg49: tensor<512xf32> loc(unknown),
      %arg50: tensor<512xf32> loc(unknown),
      %arg51: tensor<512x256x1x1xf32> loc(unknown),
      %arg52: tensor<512xf32> loc(unknown),
      %arg53: tensor<512xf32> loc(unknown),
      %arg54: tensor<512x512x3x3xf32> loc(unknown),
      %arg55: tensor<512xf32> loc(unknown),
      %arg56: tensor<512xf32> loc(unknown),
      %arg57: tensor<512x512x3x3xf32> loc(unknown),
      %arg58: tensor<512xf32> loc(unknown),
      %arg59: tensor<512xf32> loc(unknown),
      %arg60: tensor<10x512xf32> loc(unknown),
      %arg61: tensor<10xf32> loc(unknown),
      %arg62: tensor<64xf32> loc(unknown),
      %arg63: tensor<64xf32> loc(unknown),
      %arg64: tensor<64xf32> loc(unknown),
      %arg65: tensor<64xf32> loc(unknown),
      %arg66: tensor<64xf32> loc(unknown),
      %arg67: tensor<64xf32> loc(unknown),
      %arg68: tensor<64xf32> loc(unknown),
      %arg69: tensor<64xf32> loc(unknown),
      %arg70: tensor<64xf32> loc(unknown),
      %arg71: tensor<64xf32> loc(unknown),
      %arg72: tensor<128xf32> loc(unknown),
      %arg73: tensor<128xf32> loc(unknown),
      %arg74: tensor<128xf32> loc(unknown),
      %arg75: tensor<128xf32> loc(unknown),
      %arg76: tensor<128xf32> loc(unknown),
      %arg77: tensor<128xf32> loc(unknown),
      %arg78: tensor<128xf32> loc(unknown),
      %arg79: tensor<128xf32> loc(unknown),
      %arg80: tensor<128xf32> loc(unknown),
      %arg81: tensor<128xf32> loc(unknown),
      %arg82: tensor<256xf32> loc(unknown),
      %arg83: tensor<256xf32> loc(unknown),
      %arg84: tensor<256xf32> loc(unknown),
      %arg85: tensor<256xf32> loc(unknown),
      %arg86: tensor<256xf32> loc(unknown),
      %arg87: tensor<256xf32> loc(unknown),
      %arg88: tensor<256xf32> loc(unknown),
      %arg89: tensor<256xf32> loc(unknown),
      %arg90: tensor<256xf32> loc(unknown),
      %arg91: tensor<256xf32> loc(unknown),
      %arg92: tensor<512xf32> loc(unknown),
      %arg93: tensor<512xf32> loc(unknown),
      %arg94: tensor<512xf32> loc(unknown),
      %arg95: tensor<512xf32> loc(unknown),
      %arg96: tensor<512xf32> loc(unknown),
      %arg97: tensor<512xf32> loc(unknown),
      %arg98: tensor<512xf32> loc(unknown),
      %arg99: tensor<512xf32> loc(unknown),
      %arg100: tensor<512xf32> loc(unknown),
      %arg101: tensor<512xf32> loc(unknown),
      %arg102: tensor<4x3x64x64xf32> loc(unknown),
      %arg103: tensor<4xi64> loc(unknown),
      %arg104: tensor<i64> loc(unknown))
    -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
      tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
      tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
      tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
      tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
      tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
      tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
      tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
      tensor<f32>,
      !graph.closure<() -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>,
      tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>,
      tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
      tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
      tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
      tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
      tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
      tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
      tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
      tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
      tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
      tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
      tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
      tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>,
      tensor<10xf32>)>) attributes {no_inline} {
    %0 = graph.conv2d %arg102, %arg0 strides [2, 2] pads [3, 3, 3, 3] : (tensor<4x3x64x64xf32>, tensor<64x3x7x7xf32>) -> tensor<4x64x32x32xf32> loc(#loc71)
    %y, %mean, %inv_std, %new_running_mean, %new_running_variance = graph.batch_norm %0, %arg1, %arg2, %arg62, %arg63 : (tensor<4x64x32x32xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x32x32xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc72)
    %1 = graph.relu %y : tensor<4x64x32x32xf32> loc(#loc73)
    %2 = graph.max_pool %1 kernel [3, 3] strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x64x32x32xf32>) -> tensor<4x64x16x16xf32> loc(#loc74)
    %3 = graph.conv2d %2, %arg3 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<64x64x3x3xf32>) -> tensor<4x64x16x16xf32> loc(#loc75)
    %y_0, %mean_1, %inv_std_2, %new_running_mean_3, %new_running_variance_4 = graph.batch_norm %3, %arg4, %arg5, %arg64, %arg65 : (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc76)
    %4 = graph.relu %y_0 : tensor<4x64x16x16xf32> loc(#loc77)
    %5 = graph.conv2d %4, %arg6 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<64x64x3x3xf32>) -> tensor<4x64x16x16xf32> loc(#loc78)
    %y_5, %mean_6, %inv_std_7, %new_running_mean_8, %new_running_variance_9 = graph.batch_norm %5, %arg7, %arg8, %arg66, %arg67 : (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc79)
    %6 = graph.add %y_5, %2 : tensor<4x64x16x16xf32> loc(#loc80)
    %7 = graph.relu %6 : tensor<4x64x16x16xf32> loc(#loc77)
    %8 = graph.conv2d %7, %arg9 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<64x64x3x3xf32>) -> tensor<4x64x16x16xf32> loc(#loc81)
    %y_10, %mean_11, %inv_std_12, %new_running_mean_13, %new_running_variance_14 = graph.batch_norm %8, %arg10, %arg11, %arg68, %arg69 : (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc82)
    %9 = graph.relu %y_10 : tensor<4x64x16x16xf32> loc(#loc83)
    %10 = graph.conv2d %9, %arg12 pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<64x64x3x3xf32>) -> tensor<4x64x16x16xf32> loc(#loc84)
    %y_15, %mean_16, %inv_std_17, %new_running_mean_18, %new_running_variance_19 = graph.batch_norm %10, %arg13, %arg14, %arg70, %arg71 : (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> (tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) loc(#loc85)
    %11 = graph.add %y_15, %7 : tensor<4x64x16x16xf32> loc(#loc86)
    %12 = graph.relu %11 : tensor<4x64x16x16xf32> loc(#loc83)
    %13 = graph.conv2d %12, %arg15 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x64x16x16xf32>, tensor<128x64x3x3xf32>) -> tensor<4x128x8x8xf32> loc(#loc87)
    %y_20, %mean_21, %inv_std_22, %new_running_mean_23, %new_running_variance_24 = graph.batch_norm %13, %arg16, %arg17, %arg72, %arg73 : (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc88)
    %14 = graph.relu %y_20 : tensor<4x128x8x8xf32> loc(#loc89)
    %15 = graph.conv2d %14, %arg18 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<128x128x3x3xf32>) -> tensor<4x128x8x8xf32> loc(#loc90)
    %y_25, %mean_26, %inv_std_27, %new_running_mean_28, %new_running_variance_29 = graph.batch_norm %15, %arg19, %arg20, %arg74, %arg75 : (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc91)
    %16 = graph.conv2d %12, %arg21 strides [2, 2] : (tensor<4x64x16x16xf32>, tensor<128x64x1x1xf32>) -> tensor<4x128x8x8xf32> loc(#loc92)
    %y_30, %mean_31, %inv_std_32, %new_running_mean_33, %new_running_variance_34 = graph.batch_norm %16, %arg22, %arg23, %arg76, %arg77 : (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc93)
    %17 = graph.add %y_25, %y_30 : tensor<4x128x8x8xf32> loc(#loc94)
    %18 = graph.relu %17 : tensor<4x128x8x8xf32> loc(#loc89)
    %19 = graph.conv2d %18, %arg24 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<128x128x3x3xf32>) -> tensor<4x128x8x8xf32> loc(#loc95)
    %y_35, %mean_36, %inv_std_37, %new_running_mean_38, %new_running_variance_39 = graph.batch_norm %19, %arg25, %arg26, %arg78, %arg79 : (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc96)
    %20 = graph.relu %y_35 : tensor<4x128x8x8xf32> loc(#loc97)
    %21 = graph.conv2d %20, %arg27 pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<128x128x3x3xf32>) -> tensor<4x128x8x8xf32> loc(#loc98)
    %y_40, %mean_41, %inv_std_42, %new_running_mean_43, %new_running_variance_44 = graph.batch_norm %21, %arg28, %arg29, %arg80, %arg81 : (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) -> (tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>) loc(#loc99)
    %22 = graph.add %y_40, %18 : tensor<4x128x8x8xf32> loc(#loc100)
    %23 = graph.relu %22 : tensor<4x128x8x8xf32> loc(#loc97)
    %24 = graph.conv2d %23, %arg30 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x128x8x8xf32>, tensor<256x128x3x3xf32>) -> tensor<4x256x4x4xf32> loc(#loc101)
    %y_45, %mean_46, %inv_std_47, %new_running_mean_48, %new_running_variance_49 = graph.batch_norm %24, %arg31, %arg32, %arg82, %arg83 : (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc102)
    %25 = graph.relu %y_45 : tensor<4x256x4x4xf32> loc(#loc103)
    %26 = graph.conv2d %25, %arg33 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<256x256x3x3xf32>) -> tensor<4x256x4x4xf32> loc(#loc104)
    %y_50, %mean_51, %inv_std_52, %new_running_mean_53, %new_running_variance_54 = graph.batch_norm %26, %arg34, %arg35, %arg84, %arg85 : (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc105)
    %27 = graph.conv2d %23, %arg36 strides [2, 2] : (tensor<4x128x8x8xf32>, tensor<256x128x1x1xf32>) -> tensor<4x256x4x4xf32> loc(#loc106)
    %y_55, %mean_56, %inv_std_57, %new_running_mean_58, %new_running_variance_59 = graph.batch_norm %27, %arg37, %arg38, %arg86, %arg87 : (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc107)
    %28 = graph.add %y_50, %y_55 : tensor<4x256x4x4xf32> loc(#loc108)
    %29 = graph.relu %28 : tensor<4x256x4x4xf32> loc(#loc103)
    %30 = graph.conv2d %29, %arg39 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<256x256x3x3xf32>) -> tensor<4x256x4x4xf32> loc(#loc109)
    %y_60, %mean_61, %inv_std_62, %new_running_mean_63, %new_running_variance_64 = graph.batch_norm %30, %arg40, %arg41, %arg88, %arg89 : (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc110)
    %31 = graph.relu %y_60 : tensor<4x256x4x4xf32> loc(#loc111)
    %32 = graph.conv2d %31, %arg42 pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<256x256x3x3xf32>) -> tensor<4x256x4x4xf32> loc(#loc112)
    %y_65, %mean_66, %inv_std_67, %new_running_mean_68, %new_running_variance_69 = graph.batch_norm %32, %arg43, %arg44, %arg90, %arg91 : (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> (tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) loc(#loc113)
    %33 = graph.add %y_65, %29 : tensor<4x256x4x4xf32> loc(#loc114)
    %34 = graph.relu %33 : tensor<4x256x4x4xf32> loc(#loc111)
    %35 = graph.conv2d %34, %arg45 strides [2, 2] pads [1, 1, 1, 1] : (tensor<4x256x4x4xf32>, tensor<512x256x3x3xf32>) -> tensor<4x512x2x2xf32> loc(#loc115)
    %y_70, %mean_71, %inv_std_72, %new_running_mean_73, %new_running_variance_74 = graph.batch_norm %35, %arg46, %arg47, %arg92, %arg93 : (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc116)
    %36 = graph.relu %y_70 : tensor<4x512x2x2xf32> loc(#loc117)
    %37 = graph.conv2d %36, %arg48 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<512x512x3x3xf32>) -> tensor<4x512x2x2xf32> loc(#loc118)
    %y_75, %mean_76, %inv_std_77, %new_running_mean_78, %new_running_variance_79 = graph.batch_norm %37, %arg49, %arg50, %arg94, %arg95 : (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc119)
    %38 = graph.conv2d %34, %arg51 strides [2, 2] : (tensor<4x256x4x4xf32>, tensor<512x256x1x1xf32>) -> tensor<4x512x2x2xf32> loc(#loc120)
    %y_80, %mean_81, %inv_std_82, %new_running_mean_83, %new_running_variance_84 = graph.batch_norm %38, %arg52, %arg53, %arg96, %arg97 : (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc121)
    %39 = graph.add %y_75, %y_80 : tensor<4x512x2x2xf32> loc(#loc122)
    %40 = graph.relu %39 : tensor<4x512x2x2xf32> loc(#loc117)
    %41 = graph.conv2d %40, %arg54 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<512x512x3x3xf32>) -> tensor<4x512x2x2xf32> loc(#loc123)
    %y_85, %mean_86, %inv_std_87, %new_running_mean_88, %new_running_variance_89 = graph.batch_norm %41, %arg55, %arg56, %arg98, %arg99 : (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc124)
    %42 = graph.relu %y_85 : tensor<4x512x2x2xf32> loc(#loc125)
    %43 = graph.conv2d %42, %arg57 pads [1, 1, 1, 1] : (tensor<4x512x2x2xf32>, tensor<512x512x3x3xf32>) -> tensor<4x512x2x2xf32> loc(#loc126)
    %y_90, %mean_91, %inv_std_92, %new_running_mean_93, %new_running_variance_94 = graph.batch_norm %43, %arg58, %arg59, %arg100, %arg101 : (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) -> (tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>) loc(#loc127)
    %44 = graph.add %y_90, %40 : tensor<4x512x2x2xf32> loc(#loc128)
    %45 = graph.relu %44 : tensor<4x512x2x2xf32> loc(#loc125)
    %46 = graph.reduce_mean %45 axes [2, 3] keep_dims : (tensor<4x512x2x2xf32>) -> tensor<4x512x1x1xf32> loc(#loc129)
    %47 = graph.constant dense<[4, 512]> : tensor<2xi64> loc(#loc130)
    %48 = graph.reshape %46, %47 : (tensor<4x512x1x1xf32>, tensor<2xi64>) -> tensor<4x512xf32> loc(#loc130)
    %49 = graph.matmul %48, %arg60 transpose_b : (tensor<4x512xf32>, tensor<10x512xf32>) -> tensor<4x10xf32> loc(#loc131)
    %50 = graph.add %49, %arg61 : (tensor<4x10xf32>, tensor<10xf32>) -> tensor<4x10xf32> loc(#loc131)
    %loss, %log_probabilities = graph.cross_entropy %50, %arg103 reduction sum : (tensor<4x10xf32>, tensor<4xi64>) -> (tensor<f32>, tensor<4x10xf32>) loc(#loc132)
    %51 = graph.partial @cell_grad(%arg104, %log_probabilities, %arg103, %arg60, %48, %45, %43,
        %arg58, %mean_91, %inv_std_92, %arg57, %42, %41, %arg55, %mean_86, %inv_std_87, %arg54, %40,
        %38, %arg52, %mean_81, %inv_std_82, %arg51, %34, %37, %arg49, %mean_76, %inv_std_77, %arg48,
        %36, %35, %arg46, %mean_71, %inv_std_72, %arg45, %32, %arg43, %mean_66, %inv_std_67, %arg42,
        %31, %30, %arg40, %mean_61, %inv_std_62, %arg39, %29, %27, %arg37, %mean_56, %inv_std_57,
        %arg36, %23, %26, %arg34, %mean_51, %inv_std_52, %arg33, %25, %24, %arg31, %mean_46,
        %inv_std_47, %arg30, %21, %arg28, %mean_41, %inv_std_42, %arg27, %20, %19, %arg25, %mean_36,
        %inv_std_37, %arg24, %18, %16, %arg22, %mean_31, %inv_std_32, %arg21, %12, %15, %arg19,
        %mean_26, %inv_std_27, %arg18, %14, %13, %arg16, %mean_21, %inv_std_22, %arg15, %10, %arg13,
        %mean_16, %inv_std_17, %arg12, %9, %8, %arg10, %mean_11, %inv_std_12, %arg9, %7, %5, %arg7,
        %mean_6, %inv_std_7, %arg6, %4, %3, %arg4, %mean_1, %inv_std_2, %arg3, %2, %1, %0, %arg1,
        %mean, %inv_std, %arg102)
      : (tensor<i64>, tensor<4x10xf32>, tensor<4xi64>, tensor<10x512xf32>, tensor<4x512xf32>,
        tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<4x256x4x4xf32>, tensor<4x512x2x2xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<4x512x2x2xf32>, tensor<4x512x2x2xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512x256x3x3xf32>, tensor<4x256x4x4xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<4x256x4x4xf32>,
        tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x256x3x3xf32>, tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x128x1x1xf32>, tensor<4x128x8x8xf32>,
        tensor<4x256x4x4xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x256x3x3xf32>, tensor<4x256x4x4xf32>, tensor<4x256x4x4xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x128x3x3xf32>, tensor<4x128x8x8xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
        tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<4x64x16x16xf32>, tensor<4x128x8x8xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<4x128x8x8xf32>, tensor<4x128x8x8xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x3x3xf32>,
        tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<4x64x16x16xf32>,
        tensor<4x64x16x16xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<4x64x16x16xf32>, tensor<4x64x16x16xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<4x64x16x16xf32>,
        tensor<4x64x32x32xf32>, tensor<4x64x32x32xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<4x3x64x64xf32>)
      -> !graph.closure<() -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x64x1x1xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256x128x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>,
        tensor<10xf32>)> loc(#loc1)
    graph.return %new_running_mean, %new_running_variance, %new_running_mean_3,
        %new_running_variance_4, %new_running_mean_8, %new_running_variance_9, %new_running_mean_13,
        %new_running_variance_14, %new_running_mean_18, %new_running_variance_19,
        %new_running_mean_23, %new_running_variance_24, %new_running_mean_28,
        %new_running_variance_29, %new_running_mean_33, %new_running_variance_34,
        %new_running_mean_38, %new_running_variance_39, %new_running_mean_43,
        %new_running_variance_44, %new_running_mean_48, %new_running_variance_49,
        %new_running_mean_53, %new_running_variance_54, %new_running_mean_58,
        %new_running_variance_59, %new_running_mean_63, %new_running_variance_64,
        %new_running_mean_68, %new_running_variance_69, %new_running_mean_73,
        %new_running_variance_74, %new_running_mean_78, %new_running_variance_79,
        %new_running_mean_83, %new_running_variance_84, %new_running_mean_88,
        %new_running_variance_89, %new_running_mean_93, %new_running_variance_94, %loss, %51
      : tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<f32>,
        !graph.closure<() -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x64x1x1xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256x128x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>,
        tensor<10xf32>)> loc(#loc1)
  } loc(#loc1)
  graph.func @main(
      %arg0: tensor<64x3x7x7xf32> loc("conv1.weight"),
      %arg1: tensor<64xf32> loc("bn1.weight"),
      %arg2: tensor<64xf32> loc("bn1.bias"),
      %arg3: tensor<64x64x3x3xf32> loc("layer1.0.conv1.weight"),
      %arg4: tensor<64xf32> loc("layer1.0.bn1.weight"),
      %arg5: tensor<64xf32> loc("layer1.0.bn1.bias"),
      %arg6: tensor<64x64x3x3xf32> loc("layer1.0.conv2.weight"),
      %arg7: tensor<64xf32> loc("layer1.0.bn2.weight"),
      %arg8: tensor<64xf32> loc("layer1.0.bn2.bias"),
      %arg9: tensor<64x64x3x3xf32> loc("layer1.1.conv1.weight"),
      %arg10: tensor<64xf32> loc("layer1.1.bn1.weight"),
      %arg11: tensor<64xf32> loc("layer1.1.bn1.bias"),
      %arg12: tensor<64x64x3x3xf32> loc("layer1.1.conv2.weight"),
      %arg13: tensor<64xf32> loc("layer1.1.bn2.weight"),
      %arg14: tensor<64xf32> loc("layer1.1.bn2.bias"),
      %arg15: tensor<128x64x3x3xf32> loc("layer2.0.conv1.weight"),
      %arg16: tensor<128xf32> loc("layer2.0.bn1.weight"),
      %arg17: tensor<128xf32> loc("layer2.0.bn1.bias"),
      %arg18: tensor<128x128x3x3xf32> loc("layer2.0.conv2.weight"),
      %arg19: tensor<128xf32> loc("layer2.0.bn2.weight"),
      %arg20: tensor<128xf32> loc("layer2.0.bn2.bias"),
      %arg21: tensor<128x64x1x1xf32> loc("layer2.0.downsample.0.weight"),
      %arg22: tensor<128xf32> loc("layer2.0.downsample.1.weight"),
      %arg23: tensor<128xf32> loc("layer2.0.downsample.1.bias"),
      %arg24: tensor<128x128x3x3xf32> loc("layer2.1.conv1.weight"),
      %arg25: tensor<128xf32> loc("layer2.1.bn1.weight"),
      %arg26: tensor<128xf32> loc("layer2.1.bn1.bias"),
      %arg27: tensor<128x128x3x3xf32> loc("layer2.1.conv2.weight"),
      %arg28: tensor<128xf32> loc("layer2.1.bn2.weight"),
      %arg29: tensor<128xf32> loc("layer2.1.bn2.bias"),
      %arg30: tensor<256x128x3x3xf32> loc("layer3.0.conv1.weight"),
      %arg31: tensor<256xf32> loc("layer3.0.bn1.weight"),
      %arg32: tensor<256xf32> loc("layer3.0.bn1.bias"),
      %arg33: tensor<256x256x3x3xf32> loc("layer3.0.conv2.weight"),
      %arg34: tensor<256xf32> loc("layer3.0.bn2.weight"),
      %arg35: tensor<256xf32> loc("layer3.0.bn2.bias"),
      %arg36: tensor<256x128x1x1xf32> loc("layer3.0.downsample.0.weight"),
      %arg37: tensor<256xf32> loc("layer3.0.downsample.1.weight"),
      %arg38: tensor<256xf32> loc("layer3.0.downsample.1.bias"),
      %arg39: tensor<256x256x3x3xf32> loc("layer3.1.conv1.weight"),
      %arg40: tensor<256xf32> loc("layer3.1.bn1.weight"),
      %arg41: tensor<256xf32> loc("layer3.1.bn1.bias"),
      %arg42: tensor<256x256x3x3xf32> loc("layer3.1.conv2.weight"),
      %arg43: tensor<256xf32> loc("layer3.1.bn2.weight"),
      %arg44: tensor<256xf32> loc("layer3.1.bn2.bias"),
      %arg45: tensor<512x256x3x3xf32> loc("layer4.0.conv1.weight"),
      %arg46: tensor<512xf32> loc("layer4.0.bn1.weight"),
      %arg47: tensor<512xf32> loc("layer4.0.bn1.bias"),
      %arg48: tensor<512x512x3x3xf32> loc("layer4.0.conv2.weight"),
      %arg49: tensor<512xf32> loc("layer4.0.bn2.weight"),
      %arg50: tensor<512xf32> loc("layer4.0.bn2.bias"),
      %arg51: tensor<512x256x1x1xf32> loc("layer4.0.downsample.0.weight"),
      %arg52: tensor<512xf32> loc("layer4.0.downsample.1.weight"),
      %arg53: tensor<512xf32> loc("layer4.0.downsample.1.bias"),
      %arg54: tensor<512x512x3x3xf32> loc("layer4.1.conv1.weight"),
      %arg55: tensor<512xf32> loc("layer4.1.bn1.weight"),
      %arg56: tensor<512xf32> loc("layer4.1.bn1.bias"),
      %arg57: tensor<512x512x3x3xf32> loc("layer4.1.conv2.weight"),
      %arg58: tensor<512xf32> loc("layer4.1.bn2.weight"),
      %arg59: tensor<512xf32> loc("layer4.1.bn2.bias"),
      %arg60: tensor<10x512xf32> loc("fc.weight"),
      %arg61: tensor<10xf32> loc("fc.bias"),
      %arg62: tensor<64xf32> loc("bn1.running_mean"),
      %arg63: tensor<64xf32> loc("bn1.running_var"),
      %arg64: tensor<i64> loc("bn1.num_batches_tracked"),
      %arg65: tensor<64xf32> loc("layer1.0.bn1.running_mean"),
      %arg66: tensor<64xf32> loc("layer1.0.bn1.running_var"),
      %arg67: tensor<i64> loc("layer1.0.bn1.num_batches_tracked"),
      %arg68: tensor<64xf32> loc("layer1.0.bn2.running_mean"),
      %arg69: tensor<64xf32> loc("layer1.0.bn2.running_var"),
      %arg70: tensor<i64> loc("layer1.0.bn2.num_batches_tracked"),
      %arg71: tensor<64xf32> loc("layer1.1.bn1.running_mean"),
      %arg72: tensor<64xf32> loc("layer1.1.bn1.running_var"),
      %arg73: tensor<i64> loc("layer1.1.bn1.num_batches_tracked"),
      %arg74: tensor<64xf32> loc("layer1.1.bn2.running_mean"),
      %arg75: tensor<64xf32> loc("layer1.1.bn2.running_var"),
      %arg76: tensor<i64> loc("layer1.1.bn2.num_batches_tracked"),
      %arg77: tensor<128xf32> loc("layer2.0.bn1.running_mean"),
      %arg78: tensor<128xf32> loc("layer2.0.bn1.running_var"),
      %arg79: tensor<i64> loc("layer2.0.bn1.num_batches_tracked"),
      %arg80: tensor<128xf32> loc("layer2.0.bn2.running_mean"),
      %arg81: tensor<128xf32> loc("layer2.0.bn2.running_var"),
      %arg82: tensor<i64> loc("layer2.0.bn2.num_batches_tracked"),
      %arg83: tensor<128xf32> loc("layer2.0.downsample.1.running_mean"),
      %arg84: tensor<128xf32> loc("layer2.0.downsample.1.running_var"),
      %arg85: tensor<i64> loc("layer2.0.downsample.1.num_batches_tracked"),
      %arg86: tensor<128xf32> loc("layer2.1.bn1.running_mean"),
      %arg87: tensor<128xf32> loc("layer2.1.bn1.running_var"),
      %arg88: tensor<i64> loc("layer2.1.bn1.num_batches_tracked"),
      %arg89: tensor<128xf32> loc("layer2.1.bn2.running_mean"),
      %arg90: tensor<128xf32> loc("layer2.1.bn2.running_var"),
      %arg91: tensor<i64> loc("layer2.1.bn2.num_batches_tracked"),
      %arg92: tensor<256xf32> loc("layer3.0.bn1.running_mean"),
      %arg93: tensor<256xf32> loc("layer3.0.bn1.running_var"),
      %arg94: tensor<i64> loc("layer3.0.bn1.num_batches_tracked"),
      %arg95: tensor<256xf32> loc("layer3.0.bn2.running_mean"),
      %arg96: tensor<256xf32> loc("layer3.0.bn2.running_var"),
      %arg97: tensor<i64> loc("layer3.0.bn2.num_batches_tracked"),
      %arg98: tensor<256xf32> loc("layer3.0.downsample.1.running_mean"),
      %arg99: tensor<256xf32> loc("layer3.0.downsample.1.running_var"),
      %arg100: tensor<i64> loc("layer3.0.downsample.1.num_batches_tracked"),
      %arg101: tensor<256xf32> loc("layer3.1.bn1.running_mean"),
      %arg102: tensor<256xf32> loc("layer3.1.bn1.running_var"),
      %arg103: tensor<i64> loc("layer3.1.bn1.num_batches_tracked"),
      %arg104: tensor<256xf32> loc("layer3.1.bn2.running_mean"),
      %arg105: tensor<256xf32> loc("layer3.1.bn2.running_var"),
      %arg106: tensor<i64> loc("layer3.1.bn2.num_batches_tracked"),
      %arg107: tensor<512xf32> loc("layer4.0.bn1.running_mean"),
      %arg108: tensor<512xf32> loc("layer4.0.bn1.running_var"),
      %arg109: tensor<i64> loc("layer4.0.bn1.num_batches_tracked"),
      %arg110: tensor<512xf32> loc("layer4.0.bn2.running_mean"),
      %arg111: tensor<512xf32> loc("layer4.0.bn2.running_var"),
      %arg112: tensor<i64> loc("layer4.0.bn2.num_batches_tracked"),
      %arg113: tensor<512xf32> loc("layer4.0.downsample.1.running_mean"),
      %arg114: tensor<512xf32> loc("layer4.0.downsample.1.running_var"),
      %arg115: tensor<i64> loc("layer4.0.downsample.1.num_batches_tracked"),
      %arg116: tensor<512xf32> loc("layer4.1.bn1.running_mean"),
      %arg117: tensor<512xf32> loc("layer4.1.bn1.running_var"),
      %arg118: tensor<i64> loc("layer4.1.bn1.num_batches_tracked"),
      %arg119: tensor<512xf32> loc("layer4.1.bn2.running_mean"),
      %arg120: tensor<512xf32> loc("layer4.1.bn2.running_var"),
      %arg121: tensor<i64> loc("layer4.1.bn2.num_batches_tracked"),
      %arg122: tensor<16x3x64x64xf32> {graph.batch} loc("inputs[0]"),
      %arg123: tensor<16xi64> {graph.batch} loc("target"))
    -> (tensor<f32>, tensor<64x3x7x7xf32> {graph.gradient_of = 0 : i64},
      tensor<64xf32> {graph.gradient_of = 1 : i64}, tensor<64xf32> {graph.gradient_of = 2 : i64},
      tensor<64x64x3x3xf32> {graph.gradient_of = 3 : i64},
      tensor<64xf32> {graph.gradient_of = 4 : i64}, tensor<64xf32> {graph.gradient_of = 5 : i64},
      tensor<64x64x3x3xf32> {graph.gradient_of = 6 : i64},
      tensor<64xf32> {graph.gradient_of = 7 : i64}, tensor<64xf32> {graph.gradient_of = 8 : i64},
      tensor<64x64x3x3xf32> {graph.gradient_of = 9 : i64},
      tensor<64xf32> {graph.gradient_of = 10 : i64}, tensor<64xf32> {graph.gradient_of = 11 : i64},
      tensor<64x64x3x3xf32> {graph.gradient_of = 12 : i64},
      tensor<64xf32> {graph.gradient_of = 13 : i64}, tensor<64xf32> {graph.gradient_of = 14 : i64},
      tensor<128x64x3x3xf32> {graph.gradient_of = 15 : i64},
      tensor<128xf32> {graph.gradient_of = 16 : i64},
      tensor<128xf32> {graph.gradient_of = 17 : i64},
      tensor<128x128x3x3xf32> {graph.gradient_of = 18 : i64},
      tensor<128xf32> {graph.gradient_of = 19 : i64},
      tensor<128xf32> {graph.gradient_of = 20 : i64},
      tensor<128x64x1x1xf32> {graph.gradient_of = 21 : i64},
      tensor<128xf32> {graph.gradient_of = 22 : i64},
      tensor<128xf32> {graph.gradient_of = 23 : i64},
      tensor<128x128x3x3xf32> {graph.gradient_of = 24 : i64},
      tensor<128xf32> {graph.gradient_of = 25 : i64},
      tensor<128xf32> {graph.gradient_of = 26 : i64},
      tensor<128x128x3x3xf32> {graph.gradient_of = 27 : i64},
      tensor<128xf32> {graph.gradient_of = 28 : i64},
      tensor<128xf32> {graph.gradient_of = 29 : i64},
      tensor<256x128x3x3xf32> {graph.gradient_of = 30 : i64},
      tensor<256xf32> {graph.gradient_of = 31 : i64},
      tensor<256xf32> {graph.gradient_of = 32 : i64},
      tensor<256x256x3x3xf32> {graph.gradient_of = 33 : i64},
      tensor<256xf32> {graph.gradient_of = 34 : i64},
      tensor<256xf32> {graph.gradient_of = 35 : i64},
      tensor<256x128x1x1xf32> {graph.gradient_of = 36 : i64},
      tensor<256xf32> {graph.gradient_of = 37 : i64},
      tensor<256xf32> {graph.gradient_of = 38 : i64},
      tensor<256x256x3x3xf32> {graph.gradient_of = 39 : i64},
      tensor<256xf32> {graph.gradient_of = 40 : i64},
      tensor<256xf32> {graph.gradient_of = 41 : i64},
      tensor<256x256x3x3xf32> {graph.gradient_of = 42 : i64},
      tensor<256xf32> {graph.gradient_of = 43 : i64},
      tensor<256xf32> {graph.gradient_of = 44 : i64},
      tensor<512x256x3x3xf32> {graph.gradient_of = 45 : i64},
      tensor<512xf32> {graph.gradient_of = 46 : i64},
      tensor<512xf32> {graph.gradient_of = 47 : i64},
      tensor<512x512x3x3xf32> {graph.gradient_of = 48 : i64},
      tensor<512xf32> {graph.gradient_of = 49 : i64},
      tensor<512xf32> {graph.gradient_of = 50 : i64},
      tensor<512x256x1x1xf32> {graph.gradient_of = 51 : i64},
      tensor<512xf32> {graph.gradient_of = 52 : i64},
      tensor<512xf32> {graph.gradient_of = 53 : i64},
      tensor<512x512x3x3xf32> {graph.gradient_of = 54 : i64},
      tensor<512xf32> {graph.gradient_of = 55 : i64},
      tensor<512xf32> {graph.gradient_of = 56 : i64},
      tensor<512x512x3x3xf32> {graph.gradient_of = 57 : i64},
      tensor<512xf32> {graph.gradient_of = 58 : i64},
      tensor<512xf32> {graph.gradient_of = 59 : i64},
      tensor<10x512xf32> {graph.gradient_of = 60 : i64},
      tensor<10xf32> {graph.gradient_of = 61 : i64}, tensor<64xf32> {graph.updates = 62 : i64},
      tensor<64xf32> {graph.updates = 63 : i64}, tensor<i64> {graph.updates = 64 : i64},
      tensor<64xf32> {graph.updates = 65 : i64}, tensor<64xf32> {graph.updates = 66 : i64},
      tensor<i64> {graph.updates = 67 : i64}, tensor<64xf32> {graph.updates = 68 : i64},
      tensor<64xf32> {graph.updates = 69 : i64}, tensor<i64> {graph.updates = 70 : i64},
      tensor<64xf32> {graph.updates = 71 : i64}, tensor<64xf32> {graph.updates = 72 : i64},
      tensor<i64> {graph.updates = 73 : i64}, tensor<64xf32> {graph.updates = 74 : i64},
      tensor<64xf32> {graph.updates = 75 : i64}, tensor<i64> {graph.updates = 76 : i64},
      tensor<128xf32> {graph.updates = 77 : i64}, tensor<128xf32> {graph.updates = 78 : i64},
      tensor<i64> {graph.updates = 79 : i64}, tensor<128xf32> {graph.updates = 80 : i64},
      tensor<128xf32> {graph.updates = 81 : i64}, tensor<i64> {graph.updates = 82 : i64},
      tensor<128xf32> {graph.updates = 83 : i64}, tensor<128xf32> {graph.updates = 84 : i64},
      tensor<i64> {graph.updates = 85 : i64}, tensor<128xf32> {graph.updates = 86 : i64},
      tensor<128xf32> {graph.updates = 87 : i64}, tensor<i64> {graph.updates = 88 : i64},
      tensor<128xf32> {graph.updates = 89 : i64}, tensor<128xf32> {graph.updates = 90 : i64},
      tensor<i64> {graph.updates = 91 : i64}, tensor<256xf32> {graph.updates = 92 : i64},
      tensor<256xf32> {graph.updates = 93 : i64}, tensor<i64> {graph.updates = 94 : i64},
      tensor<256xf32> {graph.updates = 95 : i64}, tensor<256xf32> {graph.updates = 96 : i64},
      tensor<i64> {graph.updates = 97 : i64}, tensor<256xf32> {graph.updates = 98 : i64},
      tensor<256xf32> {graph.updates = 99 : i64}, tensor<i64> {graph.updates = 100 : i64},
      tensor<256xf32> {graph.updates = 101 : i64}, tensor<256xf32> {graph.updates = 102 : i64},
      tensor<i64> {graph.updates = 103 : i64}, tensor<256xf32> {graph.updates = 104 : i64},
      tensor<256xf32> {graph.updates = 105 : i64}, tensor<i64> {graph.updates = 106 : i64},
      tensor<512xf32> {graph.updates = 107 : i64}, tensor<512xf32> {graph.updates = 108 : i64},
      tensor<i64> {graph.updates = 109 : i64}, tensor<512xf32> {graph.updates = 110 : i64},
      tensor<512xf32> {graph.updates = 111 : i64}, tensor<i64> {graph.updates = 112 : i64},
      tensor<512xf32> {graph.updates = 113 : i64}, tensor<512xf32> {graph.updates = 114 : i64},
      tensor<i64> {graph.updates = 115 : i64}, tensor<512xf32> {graph.updates = 116 : i64},
      tensor<512xf32> {graph.updates = 117 : i64}, tensor<i64> {graph.updates = 118 : i64},
      tensor<512xf32> {graph.updates = 119 : i64}, tensor<512xf32> {graph.updates = 120 : i64},
      tensor<i64> {graph.updates = 121 : i64}) attributes {graph.parameters = 62 : i64} {
    %0 = graph.constant dense<-100> : tensor<i64> loc(#loc2)
    %1 = graph.constant dense<1> : tensor<i64> loc(#loc257)
    %2 = graph.add %arg64, %1 : tensor<i64> loc(#loc72)
    %3 = graph.add %arg67, %1 : tensor<i64> loc(#loc76)
    %4 = graph.add %arg70, %1 : tensor<i64> loc(#loc79)
    %5 = graph.add %arg73, %1 : tensor<i64> loc(#loc82)
    %6 = graph.add %arg76, %1 : tensor<i64> loc(#loc85)
    %7 = graph.add %arg79, %1 : tensor<i64> loc(#loc88)
    %8 = graph.add %arg82, %1 : tensor<i64> loc(#loc91)
    %9 = graph.add %arg85, %1 : tensor<i64> loc(#loc93)
    %10 = graph.add %arg88, %1 : tensor<i64> loc(#loc96)
    %11 = graph.add %arg91, %1 : tensor<i64> loc(#loc99)
    %12 = graph.add %arg94, %1 : tensor<i64> loc(#loc102)
    %13 = graph.add %arg97, %1 : tensor<i64> loc(#loc105)
    %14 = graph.add %arg100, %1 : tensor<i64> loc(#loc107)
    %15 = graph.add %arg103, %1 : tensor<i64> loc(#loc110)
    %16 = graph.add %arg106, %1 : tensor<i64> loc(#loc113)
    %17 = graph.add %arg109, %1 : tensor<i64> loc(#loc116)
    %18 = graph.add %arg112, %1 : tensor<i64> loc(#loc119)
    %19 = graph.add %arg115, %1 : tensor<i64> loc(#loc121)
    %20 = graph.add %arg118, %1 : tensor<i64> loc(#loc124)
    %21 = graph.add %arg121, %1 : tensor<i64> loc(#loc127)
    %22 = graph.compare ne %arg123, %0 : (tensor<16xi64>, tensor<i64>) -> tensor<16xi1> loc(#loc132)
    %23 = graph.cast %22 : (tensor<16xi1>) -> tensor<16xi64> loc(#loc132)
    %24 = graph.reduce_sum %23 axes [0] : (tensor<16xi64>) -> tensor<i64> loc(#loc132)
    %25 = graph.cast %24 : (tensor<i64>) -> tensor<f32> loc(#loc132)
    %26 = graph.compare ne %arg123, %0 : (tensor<16xi64>, tensor<i64>) -> tensor<16xi1> loc(#loc3)
    %27 = graph.cast %26 : (tensor<16xi1>) -> tensor<16xi64> loc(#loc3)
    %28 = graph.reduce_sum %27 axes [0] : (tensor<16xi64>) -> tensor<i64> loc(#loc3)
    %29 = graph.constant dense<0> : tensor<1xi64> loc(#loc258)
    %30 = graph.constant dense<4> : tensor<1xi64> loc(#loc258)
    %31 = graph.constant dense<1> : tensor<1xi64> loc(#loc258)
    %32 = graph.strided_slice %arg122, %29, %30, %31 : (tensor<16x3x64x64xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4x3x64x64xf32> loc(#loc258)
    %33 = graph.constant dense<0> : tensor<1xi64> loc(#loc258)
    %34 = graph.constant dense<4> : tensor<1xi64> loc(#loc258)
    %35 = graph.constant dense<1> : tensor<1xi64> loc(#loc258)
    %36 = graph.strided_slice %arg123, %33, %34, %35 : (tensor<16xi64>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4xi64> loc(#loc258)
    %37:42 = graph.call @cell(%arg0, %arg1, %arg2, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9,
        %arg10, %arg11, %arg12, %arg13, %arg14, %arg15, %arg16, %arg17, %arg18, %arg19, %arg20,
        %arg21, %arg22, %arg23, %arg24, %arg25, %arg26, %arg27, %arg28, %arg29, %arg30, %arg31,
        %arg32, %arg33, %arg34, %arg35, %arg36, %arg37, %arg38, %arg39, %arg40, %arg41, %arg42,
        %arg43, %arg44, %arg45, %arg46, %arg47, %arg48, %arg49, %arg50, %arg51, %arg52, %arg53,
        %arg54, %arg55, %arg56, %arg57, %arg58, %arg59, %arg60, %arg61, %arg62, %arg63, %arg65,
        %arg66, %arg68, %arg69, %arg71, %arg72, %arg74, %arg75, %arg77, %arg78, %arg80, %arg81,
        %arg83, %arg84, %arg86, %arg87, %arg89, %arg90, %arg92, %arg93, %arg95, %arg96, %arg98,
        %arg99, %arg101, %arg102, %arg104, %arg105, %arg107, %arg108, %arg110, %arg111, %arg113,
        %arg114, %arg116, %arg117, %arg119, %arg120, %32, %36, %28) {graph.micro = 0 : i64}
      : (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<4x3x64x64xf32>,
        tensor<4xi64>, tensor<i64>)
      -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<f32>,
        !graph.closure<() -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x64x1x1xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256x128x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>,
        tensor<10xf32>)>) loc(#loc258)
    %38:62 = graph.apply %37#41() {graph.micro = 0 : i64}
      : ()
      -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>) loc(#loc258)
    %39 = graph.constant dense<4> : tensor<1xi64> loc(#loc259)
    %40 = graph.constant dense<8> : tensor<1xi64> loc(#loc259)
    %41 = graph.constant dense<1> : tensor<1xi64> loc(#loc259)
    %42 = graph.strided_slice %arg122, %39, %40, %41 : (tensor<16x3x64x64xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4x3x64x64xf32> loc(#loc259)
    %43 = graph.constant dense<4> : tensor<1xi64> loc(#loc259)
    %44 = graph.constant dense<8> : tensor<1xi64> loc(#loc259)
    %45 = graph.constant dense<1> : tensor<1xi64> loc(#loc259)
    %46 = graph.strided_slice %arg123, %43, %44, %45 : (tensor<16xi64>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4xi64> loc(#loc259)
    %47:42 = graph.call @cell(%arg0, %arg1, %arg2, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9,
        %arg10, %arg11, %arg12, %arg13, %arg14, %arg15, %arg16, %arg17, %arg18, %arg19, %arg20,
        %arg21, %arg22, %arg23, %arg24, %arg25, %arg26, %arg27, %arg28, %arg29, %arg30, %arg31,
        %arg32, %arg33, %arg34, %arg35, %arg36, %arg37, %arg38, %arg39, %arg40, %arg41, %arg42,
        %arg43, %arg44, %arg45, %arg46, %arg47, %arg48, %arg49, %arg50, %arg51, %arg52, %arg53,
        %arg54, %arg55, %arg56, %arg57, %arg58, %arg59, %arg60, %arg61, %37#0, %37#1, %37#2, %37#3,
        %37#4, %37#5, %37#6, %37#7, %37#8, %37#9, %37#10, %37#11, %37#12, %37#13, %37#14, %37#15,
        %37#16, %37#17, %37#18, %37#19, %37#20, %37#21, %37#22, %37#23, %37#24, %37#25, %37#26,
        %37#27, %37#28, %37#29, %37#30, %37#31, %37#32, %37#33, %37#34, %37#35, %37#36, %37#37,
        %37#38, %37#39, %42, %46, %28) {graph.micro = 1 : i64}
      : (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<4x3x64x64xf32>,
        tensor<4xi64>, tensor<i64>)
      -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<f32>,
        !graph.closure<() -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x64x1x1xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256x128x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>,
        tensor<10xf32>)>) loc(#loc259)
    %48:62 = graph.apply %47#41() {graph.micro = 1 : i64}
      : ()
      -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>) loc(#loc259)
    %49 = graph.constant dense<8> : tensor<1xi64> loc(#loc260)
    %50 = graph.constant dense<12> : tensor<1xi64> loc(#loc260)
    %51 = graph.constant dense<1> : tensor<1xi64> loc(#loc260)
    %52 = graph.strided_slice %arg122, %49, %50, %51 : (tensor<16x3x64x64xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4x3x64x64xf32> loc(#loc260)
    %53 = graph.constant dense<8> : tensor<1xi64> loc(#loc260)
    %54 = graph.constant dense<12> : tensor<1xi64> loc(#loc260)
    %55 = graph.constant dense<1> : tensor<1xi64> loc(#loc260)
    %56 = graph.strided_slice %arg123, %53, %54, %55 : (tensor<16xi64>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4xi64> loc(#loc260)
    %57:42 = graph.call @cell(%arg0, %arg1, %arg2, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9,
        %arg10, %arg11, %arg12, %arg13, %arg14, %arg15, %arg16, %arg17, %arg18, %arg19, %arg20,
        %arg21, %arg22, %arg23, %arg24, %arg25, %arg26, %arg27, %arg28, %arg29, %arg30, %arg31,
        %arg32, %arg33, %arg34, %arg35, %arg36, %arg37, %arg38, %arg39, %arg40, %arg41, %arg42,
        %arg43, %arg44, %arg45, %arg46, %arg47, %arg48, %arg49, %arg50, %arg51, %arg52, %arg53,
        %arg54, %arg55, %arg56, %arg57, %arg58, %arg59, %arg60, %arg61, %47#0, %47#1, %47#2, %47#3,
        %47#4, %47#5, %47#6, %47#7, %47#8, %47#9, %47#10, %47#11, %47#12, %47#13, %47#14, %47#15,
        %47#16, %47#17, %47#18, %47#19, %47#20, %47#21, %47#22, %47#23, %47#24, %47#25, %47#26,
        %47#27, %47#28, %47#29, %47#30, %47#31, %47#32, %47#33, %47#34, %47#35, %47#36, %47#37,
        %47#38, %47#39, %52, %56, %28) {graph.micro = 2 : i64}
      : (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<4x3x64x64xf32>,
        tensor<4xi64>, tensor<i64>)
      -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<f32>,
        !graph.closure<() -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x64x1x1xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256x128x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>,
        tensor<10xf32>)>) loc(#loc260)
    %58:62 = graph.apply %57#41() {graph.micro = 2 : i64}
      : ()
      -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>) loc(#loc260)
    %59 = graph.constant dense<12> : tensor<1xi64> loc(#loc261)
    %60 = graph.constant dense<16> : tensor<1xi64> loc(#loc261)
    %61 = graph.constant dense<1> : tensor<1xi64> loc(#loc261)
    %62 = graph.strided_slice %arg122, %59, %60, %61 : (tensor<16x3x64x64xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4x3x64x64xf32> loc(#loc261)
    %63 = graph.constant dense<12> : tensor<1xi64> loc(#loc261)
    %64 = graph.constant dense<16> : tensor<1xi64> loc(#loc261)
    %65 = graph.constant dense<1> : tensor<1xi64> loc(#loc261)
    %66 = graph.strided_slice %arg123, %63, %64, %65 : (tensor<16xi64>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<4xi64> loc(#loc261)
    %67:42 = graph.call @cell(%arg0, %arg1, %arg2, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9,
        %arg10, %arg11, %arg12, %arg13, %arg14, %arg15, %arg16, %arg17, %arg18, %arg19, %arg20,
        %arg21, %arg22, %arg23, %arg24, %arg25, %arg26, %arg27, %arg28, %arg29, %arg30, %arg31,
        %arg32, %arg33, %arg34, %arg35, %arg36, %arg37, %arg38, %arg39, %arg40, %arg41, %arg42,
        %arg43, %arg44, %arg45, %arg46, %arg47, %arg48, %arg49, %arg50, %arg51, %arg52, %arg53,
        %arg54, %arg55, %arg56, %arg57, %arg58, %arg59, %arg60, %arg61, %57#0, %57#1, %57#2, %57#3,
        %57#4, %57#5, %57#6, %57#7, %57#8, %57#9, %57#10, %57#11, %57#12, %57#13, %57#14, %57#15,
        %57#16, %57#17, %57#18, %57#19, %57#20, %57#21, %57#22, %57#23, %57#24, %57#25, %57#26,
        %57#27, %57#28, %57#29, %57#30, %57#31, %57#32, %57#33, %57#34, %57#35, %57#36, %57#37,
        %57#38, %57#39, %62, %66, %28) {graph.micro = 3 : i64}
      : (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<4x3x64x64xf32>,
        tensor<4xi64>, tensor<i64>)
      -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<f32>,
        !graph.closure<() -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x64x1x1xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<256x128x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>,
        tensor<10xf32>)>) loc(#loc261)
    %68:62 = graph.apply %67#41() {graph.micro = 3 : i64}
      : ()
      -> (tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>) loc(#loc261)
    %69 = graph.add_n %38#0, %48#0, %58#0, %68#0 : tensor<64x3x7x7xf32> loc(#loc262)
    %70 = graph.add_n %38#1, %48#1, %58#1, %68#1 : tensor<64xf32> loc(#loc262)
    %71 = graph.add_n %38#2, %48#2, %58#2, %68#2 : tensor<64xf32> loc(#loc262)
    %72 = graph.add_n %38#3, %48#3, %58#3, %68#3 : tensor<64x64x3x3xf32> loc(#loc262)
    %73 = graph.add_n %38#4, %48#4, %58#4, %68#4 : tensor<64xf32> loc(#loc262)
    %74 = graph.add_n %38#5, %48#5, %58#5, %68#5 : tensor<64xf32> loc(#loc262)
    %75 = graph.add_n %38#6, %48#6, %58#6, %68#6 : tensor<64x64x3x3xf32> loc(#loc262)
    %76 = graph.add_n %38#7, %48#7, %58#7, %68#7 : tensor<64xf32> loc(#loc262)
    %77 = graph.add_n %38#8, %48#8, %58#8, %68#8 : tensor<64xf32> loc(#loc262)
    %78 = graph.add_n %38#9, %48#9, %58#9, %68#9 : tensor<64x64x3x3xf32> loc(#loc262)
    %79 = graph.add_n %38#10, %48#10, %58#10, %68#10 : tensor<64xf32> loc(#loc262)
    %80 = graph.add_n %38#11, %48#11, %58#11, %68#11 : tensor<64xf32> loc(#loc262)
    %81 = graph.add_n %38#12, %48#12, %58#12, %68#12 : tensor<64x64x3x3xf32> loc(#loc262)
    %82 = graph.add_n %38#13, %48#13, %58#13, %68#13 : tensor<64xf32> loc(#loc262)
    %83 = graph.add_n %38#14, %48#14, %58#14, %68#14 : tensor<64xf32> loc(#loc262)
    %84 = graph.add_n %38#15, %48#15, %58#15, %68#15 : tensor<128x64x3x3xf32> loc(#loc262)
    %85 = graph.add_n %38#16, %48#16, %58#16, %68#16 : tensor<128xf32> loc(#loc262)
    %86 = graph.add_n %38#17, %48#17, %58#17, %68#17 : tensor<128xf32> loc(#loc262)
    %87 = graph.add_n %38#18, %48#18, %58#18, %68#18 : tensor<128x128x3x3xf32> loc(#loc262)
    %88 = graph.add_n %38#19, %48#19, %58#19, %68#19 : tensor<128xf32> loc(#loc262)
    %89 = graph.add_n %38#20, %48#20, %58#20, %68#20 : tensor<128xf32> loc(#loc262)
    %90 = graph.add_n %38#21, %48#21, %58#21, %68#21 : tensor<128x64x1x1xf32> loc(#loc262)
    %91 = graph.add_n %38#22, %48#22, %58#22, %68#22 : tensor<128xf32> loc(#loc262)
    %92 = graph.add_n %38#23, %48#23, %58#23, %68#23 : tensor<128xf32> loc(#loc262)
    %93 = graph.add_n %38#24, %48#24, %58#24, %68#24 : tensor<128x128x3x3xf32> loc(#loc262)
    %94 = graph.add_n %38#25, %48#25, %58#25, %68#25 : tensor<128xf32> loc(#loc262)
    %95 = graph.add_n %38#26, %48#26, %58#26, %68#26 : tensor<128xf32> loc(#loc262)
    %96 = graph.add_n %38#27, %48#27, %58#27, %68#27 : tensor<128x128x3x3xf32> loc(#loc262)
    %97 = graph.add_n %38#28, %48#28, %58#28, %68#28 : tensor<128xf32> loc(#loc262)
    %98 = graph.add_n %38#29, %48#29, %58#29, %68#29 : tensor<128xf32> loc(#loc262)
    %99 = graph.add_n %38#30, %48#30, %58#30, %68#30 : tensor<256x128x3x3xf32> loc(#loc262)
    %100 = graph.add_n %38#31, %48#31, %58#31, %68#31 : tensor<256xf32> loc(#loc262)
    %101 = graph.add_n %38#32, %48#32, %58#32, %68#32 : tensor<256xf32> loc(#loc262)
    %102 = graph.add_n %38#33, %48#33, %58#33, %68#33 : tensor<256x256x3x3xf32> loc(#loc262)
    %103 = graph.add_n %38#34, %48#34, %58#34, %68#34 : tensor<256xf32> loc(#loc262)
    %104 = graph.add_n %38#35, %48#35, %58#35, %68#35 : tensor<256xf32> loc(#loc262)
    %105 = graph.add_n %38#36, %48#36, %58#36, %68#36 : tensor<256x128x1x1xf32> loc(#loc262)
    %106 = graph.add_n %38#37, %48#37, %58#37, %68#37 : tensor<256xf32> loc(#loc262)
    %107 = graph.add_n %38#38, %48#38, %58#38, %68#38 : tensor<256xf32> loc(#loc262)
    %108 = graph.add_n %38#39, %48#39, %58#39, %68#39 : tensor<256x256x3x3xf32> loc(#loc262)
    %109 = graph.add_n %38#40, %48#40, %58#40, %68#40 : tensor<256xf32> loc(#loc262)
    %110 = graph.add_n %38#41, %48#41, %58#41, %68#41 : tensor<256xf32> loc(#loc262)
    %111 = graph.add_n %38#42, %48#42, %58#42, %68#42 : tensor<256x256x3x3xf32> loc(#loc262)
    %112 = graph.add_n %38#43, %48#43, %58#43, %68#43 : tensor<256xf32> loc(#loc262)
    %113 = graph.add_n %38#44, %48#44, %58#44, %68#44 : tensor<256xf32> loc(#loc262)
    %114 = graph.add_n %38#45, %48#45, %58#45, %68#45 : tensor<512x256x3x3xf32> loc(#loc262)
    %115 = graph.add_n %38#46, %48#46, %58#46, %68#46 : tensor<512xf32> loc(#loc262)
    %116 = graph.add_n %38#47, %48#47, %58#47, %68#47 : tensor<512xf32> loc(#loc262)
    %117 = graph.add_n %38#48, %48#48, %58#48, %68#48 : tensor<512x512x3x3xf32> loc(#loc262)
    %118 = graph.add_n %38#49, %48#49, %58#49, %68#49 : tensor<512xf32> loc(#loc262)
    %119 = graph.add_n %38#50, %48#50, %58#50, %68#50 : tensor<512xf32> loc(#loc262)
    %120 = graph.add_n %38#51, %48#51, %58#51, %68#51 : tensor<512x256x1x1xf32> loc(#loc262)
    %121 = graph.add_n %38#52, %48#52, %58#52, %68#52 : tensor<512xf32> loc(#loc262)
    %122 = graph.add_n %38#53, %48#53, %58#53, %68#53 : tensor<512xf32> loc(#loc262)
    %123 = graph.add_n %38#54, %48#54, %58#54, %68#54 : tensor<512x512x3x3xf32> loc(#loc262)
    %124 = graph.add_n %38#55, %48#55, %58#55, %68#55 : tensor<512xf32> loc(#loc262)
    %125 = graph.add_n %38#56, %48#56, %58#56, %68#56 : tensor<512xf32> loc(#loc262)
    %126 = graph.add_n %38#57, %48#57, %58#57, %68#57 : tensor<512x512x3x3xf32> loc(#loc262)
    %127 = graph.add_n %38#58, %48#58, %58#58, %68#58 : tensor<512xf32> loc(#loc262)
    %128 = graph.add_n %38#59, %48#59, %58#59, %68#59 : tensor<512xf32> loc(#loc262)
    %129 = graph.add_n %38#60, %48#60, %58#60, %68#60 : tensor<10x512xf32> loc(#loc262)
    %130 = graph.add_n %38#61, %48#61, %58#61, %68#61 : tensor<10xf32> loc(#loc262)
    %131 = graph.add_n %37#40, %47#40, %57#40, %67#40 : tensor<f32> loc(#loc262)
    %132 = graph.div %131, %25 : tensor<f32> loc(#loc132)
    %133 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %134 = graph.sub %2, %arg64 : tensor<i64> loc(#loc1)
    %135 = graph.mul %134, %133 : tensor<i64> loc(#loc1)
    %136 = graph.add %arg64, %135 : tensor<i64> loc(#loc1)
    %137 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %138 = graph.sub %3, %arg67 : tensor<i64> loc(#loc1)
    %139 = graph.mul %138, %137 : tensor<i64> loc(#loc1)
    %140 = graph.add %arg67, %139 : tensor<i64> loc(#loc1)
    %141 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %142 = graph.sub %4, %arg70 : tensor<i64> loc(#loc1)
    %143 = graph.mul %142, %141 : tensor<i64> loc(#loc1)
    %144 = graph.add %arg70, %143 : tensor<i64> loc(#loc1)
    %145 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %146 = graph.sub %5, %arg73 : tensor<i64> loc(#loc1)
    %147 = graph.mul %146, %145 : tensor<i64> loc(#loc1)
    %148 = graph.add %arg73, %147 : tensor<i64> loc(#loc1)
    %149 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %150 = graph.sub %6, %arg76 : tensor<i64> loc(#loc1)
    %151 = graph.mul %150, %149 : tensor<i64> loc(#loc1)
    %152 = graph.add %arg76, %151 : tensor<i64> loc(#loc1)
    %153 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %154 = graph.sub %7, %arg79 : tensor<i64> loc(#loc1)
    %155 = graph.mul %154, %153 : tensor<i64> loc(#loc1)
    %156 = graph.add %arg79, %155 : tensor<i64> loc(#loc1)
    %157 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %158 = graph.sub %8, %arg82 : tensor<i64> loc(#loc1)
    %159 = graph.mul %158, %157 : tensor<i64> loc(#loc1)
    %160 = graph.add %arg82, %159 : tensor<i64> loc(#loc1)
    %161 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %162 = graph.sub %9, %arg85 : tensor<i64> loc(#loc1)
    %163 = graph.mul %162, %161 : tensor<i64> loc(#loc1)
    %164 = graph.add %arg85, %163 : tensor<i64> loc(#loc1)
    %165 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %166 = graph.sub %10, %arg88 : tensor<i64> loc(#loc1)
    %167 = graph.mul %166, %165 : tensor<i64> loc(#loc1)
    %168 = graph.add %arg88, %167 : tensor<i64> loc(#loc1)
    %169 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %170 = graph.sub %11, %arg91 : tensor<i64> loc(#loc1)
    %171 = graph.mul %170, %169 : tensor<i64> loc(#loc1)
    %172 = graph.add %arg91, %171 : tensor<i64> loc(#loc1)
    %173 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %174 = graph.sub %12, %arg94 : tensor<i64> loc(#loc1)
    %175 = graph.mul %174, %173 : tensor<i64> loc(#loc1)
    %176 = graph.add %arg94, %175 : tensor<i64> loc(#loc1)
    %177 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %178 = graph.sub %13, %arg97 : tensor<i64> loc(#loc1)
    %179 = graph.mul %178, %177 : tensor<i64> loc(#loc1)
    %180 = graph.add %arg97, %179 : tensor<i64> loc(#loc1)
    %181 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %182 = graph.sub %14, %arg100 : tensor<i64> loc(#loc1)
    %183 = graph.mul %182, %181 : tensor<i64> loc(#loc1)
    %184 = graph.add %arg100, %183 : tensor<i64> loc(#loc1)
    %185 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %186 = graph.sub %15, %arg103 : tensor<i64> loc(#loc1)
    %187 = graph.mul %186, %185 : tensor<i64> loc(#loc1)
    %188 = graph.add %arg103, %187 : tensor<i64> loc(#loc1)
    %189 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %190 = graph.sub %16, %arg106 : tensor<i64> loc(#loc1)
    %191 = graph.mul %190, %189 : tensor<i64> loc(#loc1)
    %192 = graph.add %arg106, %191 : tensor<i64> loc(#loc1)
    %193 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %194 = graph.sub %17, %arg109 : tensor<i64> loc(#loc1)
    %195 = graph.mul %194, %193 : tensor<i64> loc(#loc1)
    %196 = graph.add %arg109, %195 : tensor<i64> loc(#loc1)
    %197 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %198 = graph.sub %18, %arg112 : tensor<i64> loc(#loc1)
    %199 = graph.mul %198, %197 : tensor<i64> loc(#loc1)
    %200 = graph.add %arg112, %199 : tensor<i64> loc(#loc1)
    %201 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %202 = graph.sub %19, %arg115 : tensor<i64> loc(#loc1)
    %203 = graph.mul %202, %201 : tensor<i64> loc(#loc1)
    %204 = graph.add %arg115, %203 : tensor<i64> loc(#loc1)
    %205 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %206 = graph.sub %20, %arg118 : tensor<i64> loc(#loc1)
    %207 = graph.mul %206, %205 : tensor<i64> loc(#loc1)
    %208 = graph.add %arg118, %207 : tensor<i64> loc(#loc1)
    %209 = graph.constant dense<4> : tensor<i64> loc(#loc262)
    %210 = graph.sub %21, %arg121 : tensor<i64> loc(#loc1)
    %211 = graph.mul %210, %209 : tensor<i64> loc(#loc1)
    %212 = graph.add %arg121, %211 : tensor<i64> loc(#loc1)
    graph.return %132, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83,
        %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101,
        %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116,
        %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, %129, %130, %67#0,
        %67#1, %136, %67#2, %67#3, %140, %67#4, %67#5, %144, %67#6, %67#7, %148, %67#8, %67#9, %152,
        %67#10, %67#11, %156, %67#12, %67#13, %160, %67#14, %67#15, %164, %67#16, %67#17, %168,
        %67#18, %67#19, %172, %67#20, %67#21, %176, %67#22, %67#23, %180, %67#24, %67#25, %184,
        %67#26, %67#27, %188, %67#28, %67#29, %192, %67#30, %67#31, %196, %67#32, %67#33, %200,
        %67#34, %67#35, %204, %67#36, %67#37, %208, %67#38, %67#39, %212
      : tensor<f32>, tensor<64x3x7x7xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>,
        tensor<64x64x3x3xf32>, tensor<64xf32>, tensor<64xf32>, tensor<64x64x3x3xf32>,
        tensor<64xf32>, tensor<64xf32>, tensor<128x64x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<128x64x1x1xf32>,
        tensor<128xf32>, tensor<128xf32>, tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>,
        tensor<128x128x3x3xf32>, tensor<128xf32>, tensor<128xf32>, tensor<256x128x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<256x128x1x1xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>,
        tensor<256xf32>, tensor<256xf32>, tensor<256x256x3x3xf32>, tensor<256xf32>, tensor<256xf32>,
        tensor<512x256x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<512x256x1x1xf32>, tensor<512xf32>, tensor<512xf32>,
        tensor<512x512x3x3xf32>, tensor<512xf32>, tensor<512xf32>, tensor<512x512x3x3xf32>,
        tensor<512xf32>, tensor<512xf32>, tensor<10x512xf32>, tensor<10xf32>, tensor<64xf32>,
        tensor<64xf32>, tensor<i64>, tensor<64xf32>, tensor<64xf32>, tensor<i64>, tensor<64xf32>,
        tensor<64xf32>, tensor<i64>, tensor<64xf32>, tensor<64xf32>, tensor<i64>, tensor<64xf32>,
        tensor<64xf32>, tensor<i64>, tensor<128xf32>, tensor<128xf32>, tensor<i64>, tensor<128xf32>,
        tensor<128xf32>, tensor<i64>, tensor<128xf32>, tensor<128xf32>, tensor<i64>,
        tensor<128xf32>, tensor<128xf32>, tensor<i64>, tensor<128xf32>, tensor<128xf32>,
        tensor<i64>, tensor<256xf32>, tensor<256xf32>, tensor<i64>, tensor<256xf32>,
        tensor<256xf32>, tensor<i64>, tensor<256xf32>, tensor<256xf32>, tensor<i64>,
        tensor<256xf32>, tensor<256xf32>, tensor<i64>, tensor<256xf32>, tensor<256xf32>,
        tensor<i64>, tensor<512xf32>, tensor<512xf32>, tensor<i64>, tensor<512xf32>,
        tensor<512xf32>, tensor<i64>, tensor<512xf32>, tensor<512xf32>, tensor<i64>,
        tensor<512xf32>, tensor<512xf32>, tensor<i64>, tensor<512xf32>, tensor<512xf32>,
        tensor<i64> loc(#loc263)
  } loc(#loc1)
} loc(#loc)
#loc = loc("<text>":0:0)
#loc1 = loc("<text>":1:1)
#loc3 = loc("loss (backward)")
#loc4 = loc("<text>":191:9)
#loc5 = loc("fc (backward)")
#loc6 = loc("<text>":192:9)
#loc7 = loc("ResNet (backward)")
#loc8 = loc("<text>":194:9)
#loc9 = loc("avgpool (backward)")
#loc10 = loc("layer4.1.relu (backward)")
#loc11 = loc("layer4.1.bn2 (backward)")
#loc12 = loc("layer4.1.conv2 (backward)")
#loc13 = loc("<text>":196:9)
#loc14 = loc("layer4.1.bn1 (backward)")
#loc15 = loc("layer4.1.conv1 (backward)")
#loc16 = loc("layer4.0.relu (backward)")
#loc17 = loc("layer4.0.downsample.1 (backward)")
#loc18 = loc("layer4.0.downsample.0 (backward)")
#loc19 = loc("<text>":198:9)
#loc20 = loc("layer4.0.bn2 (backward)")
#loc21 = loc("layer4.0.conv2 (backward)")
#loc22 = loc("layer4.0.bn1 (backward)")
#loc23 = loc("layer4.0.conv1 (backward)")
#loc24 = loc("<text>":199:10)
#loc25 = loc("layer3.1.relu (backward)")
#loc26 = loc("layer3.1.bn2 (backward)")
#loc27 = loc("layer3.1.conv2 (backward)")
#loc28 = loc("<text>":200:10)
#loc29 = loc("layer3.1.bn1 (backward)")
#loc30 = loc("layer3.1.conv1 (backward)")
#loc31 = loc("layer3.0.relu (backward)")
#loc32 = loc("layer3.0.downsample.1 (backward)")
#loc33 = loc("layer3.0.downsample.0 (backward)")
#loc34 = loc("<text>":202:10)
#loc35 = loc("layer3.0.bn2 (backward)")
#loc36 = loc("layer3.0.conv2 (backward)")
#loc37 = loc("layer3.0.bn1 (backward)")
#loc38 = loc("layer3.0.conv1 (backward)")
#loc39 = loc("<text>":203:10)
#loc40 = loc("layer2.1.relu (backward)")
#loc41 = loc("layer2.1.bn2 (backward)")
#loc42 = loc("layer2.1.conv2 (backward)")
#loc43 = loc("<text>":204:10)
#loc44 = loc("layer2.1.bn1 (backward)")
#loc45 = loc("layer2.1.conv1 (backward)")
#loc46 = loc("layer2.0.relu (backward)")
#loc47 = loc("layer2.0.downsample.1 (backward)")
#loc48 = loc("layer2.0.downsample.0 (backward)")
#loc49 = loc("<text>":206:10)
#loc50 = loc("layer2.0.bn2 (backward)")
#loc51 = loc("layer2.0.conv2 (backward)")
#loc52 = loc("layer2.0.bn1 (backward)")
#loc53 = loc("layer2.0.conv1 (backward)")
#loc54 = loc("<text>":207:10)
#loc55 = loc("layer1.1.relu (backward)")
#loc56 = loc("layer1.1.bn2 (backward)")
#loc57 = loc("layer1.1.conv2 (backward)")
#loc58 = loc("<text>":208:10)
#loc59 = loc("layer1.1.bn1 (backward)")
#loc60 = loc("layer1.1.conv1 (backward)")
#loc61 = loc("layer1.0.relu (backward)")
#loc62 = loc("layer1.0.bn2 (backward)")
#loc63 = loc("layer1.0.conv2 (backward)")
#loc64 = loc("layer1.0.bn1 (backward)")
#loc65 = loc("layer1.0.conv1 (backward)")
#loc66 = loc("maxpool (backward)")
#loc67 = loc("relu (backward)")
#loc68 = loc("bn1 (backward)")
#loc69 = loc("<text>":209:10)
#loc70 = loc("conv1 (backward)")
#loc71 = loc("conv1")
#loc72 = loc("bn1")
#loc73 = loc("relu")
#loc74 = loc("maxpool")
#loc75 = loc("layer1.0.conv1")
#loc76 = loc("layer1.0.bn1")
#loc77 = loc("layer1.0.relu")
#loc78 = loc("layer1.0.conv2")
#loc79 = loc("layer1.0.bn2")
#loc80 = loc("layer1.0")
#loc81 = loc("layer1.1.conv1")
#loc82 = loc("layer1.1.bn1")
#loc83 = loc("layer1.1.relu")
#loc84 = loc("layer1.1.conv2")
#loc85 = loc("layer1.1.bn2")
#loc86 = loc("layer1.1")
#loc87 = loc("layer2.0.conv1")
#loc88 = loc("layer2.0.bn1")
#loc89 = loc("layer2.0.relu")
#loc90 = loc("layer2.0.conv2")
#loc91 = loc("layer2.0.bn2")
#loc92 = loc("layer2.0.downsample.0")
#loc93 = loc("layer2.0.downsample.1")
#loc94 = loc("layer2.0")
#loc95 = loc("layer2.1.conv1")
#loc96 = loc("layer2.1.bn1")
#loc97 = loc("layer2.1.relu")
#loc98 = loc("layer2.1.conv2")
#loc99 = loc("layer2.1.bn2")
#loc100 = loc("layer2.1")
#loc101 = loc("layer3.0.conv1")
#loc102 = loc("layer3.0.bn1")
#loc103 = loc("layer3.0.relu")
#loc104 = loc("layer3.0.conv2")
#loc105 = loc("layer3.0.bn2")
#loc106 = loc("layer3.0.downsample.0")
#loc107 = loc("layer3.0.downsample.1")
#loc108 = loc("layer3.0")
#loc109 = loc("layer3.1.conv1")
#loc110 = loc("layer3.1.bn1")
#loc111 = loc("layer3.1.relu")
#loc112 = loc("layer3.1.conv2")
#loc113 = loc("layer3.1.bn2")
#loc114 = loc("layer3.1")
#loc115 = loc("layer4.0.conv1")
#loc116 = loc("layer4.0.bn1")
#loc117 = loc("layer4.0.relu")
#loc118 = loc("layer4.0.conv2")
#loc119 = loc("layer4.0.bn2")
#loc120 = loc("layer4.0.downsample.0")
#loc121 = loc("layer4.0.downsample.1")
#loc122 = loc("layer4.0")
#loc123 = loc("layer4.1.conv1")
#loc124 = loc("layer4.1.bn1")
#loc125 = loc("layer4.1.relu")
#loc126 = loc("layer4.1.conv2")
#loc127 = loc("layer4.1.bn2")
#loc128 = loc("layer4.1")
#loc129 = loc("avgpool")
#loc130 = loc("ResNet")
#loc131 = loc("fc")
#loc132 = loc("loss")
#loc257 = loc("<text>":189:9)
#loc258 = loc("micro-batch 0")
#loc259 = loc("micro-batch 1")
#loc260 = loc("micro-batch 2")
#loc261 = loc("micro-batch 3")
#loc262 = loc("all micro-batches")
#loc263 = loc("<text>":394:3)
