#!/usr/bin/env bash
# A mistake in a project gets a message with the file and the cause, and leaves the installed package as it was.
source "$(dirname "$0")/support.sh"

mkdir project
cp -r "$example"/op_{host,kernel} project
quietly foothill-opbuild project
cp -a opp before
cp project/build_out/custom_opp_*.run installer

# mistake FILE SED_SCRIPT TEXT...
mistake() {
  local file=project/$1
  cp "$file" saved
  sed -i "$2" "$file"
  refused foothill-opbuild project
  said "${@:3}"
  diff -r before opp
  [ -z "$(find project/build_out -maxdepth 1 -name '*.run')" ]
  cp saved "$file"
}
host=op_host/soft_clip.cpp kernel=op_kernel/soft_clip.cpp

mistake $kernel 's/void soft_clip/void softclip/' "$kernel: error" "must be a __global__ function named soft_clip, but there is only softclip"
mistake $kernel 's|GM_ADDR /\*workspace\*/,||' "$kernel:3: error: kernel soft_clip takes 3 parameters, but must take 4: x, y, workspace, tiling"
mistake $kernel 's/Run(1)/Walk(1)/' "$kernel:5" Walk "$kernel does not compile as the kernel of SoftClip"
mistake $kernel '$a static_assert(sizeof(DTYPE_X) == 2);' "does not compile as the kernel of SoftClip for float, float"
mistake $host 's/SetTiling(optiling::Tile)\.//' "$host:" "operator SoftClip: there is no tiling function"
mistake $host 's/AcceptFloats(Output("dx"))/Output("dx").DataType({ge::DT_FLOAT})/' "$host:" "operator SoftClipGrad" "that of dy has 2 entries and that of dx has 1"
mistake $host 's/ge::FORMAT_ND, ge::FORMAT_ND/ge::FORMAT_ND/' "the lists of x" "DataType has 2 entries and Format has 1"
mistake $host 's/Input("x")/Input("x); int y")/' "cannot name an operand"
mistake $host '/^OP_ADD/d' op_host "no operator is registered"
mistake $host 's/Attr("limit").Float();/__builtin_trap();/' op_host "the host code crashed"
mistake $host 's/return ge::GRAPH_SUCCESS/return fine/' "$host does not compile"
mistake op_host/soft_clip_tiling.h '/CLASS(SoftClipGrad/d' "no tiling struct is registered for operator SoftClipGrad"

mv project/$kernel saved
refused foothill-opbuild project
said "the kernel of operator SoftClip must be in $scratch/project/$kernel"
refused foothill-opbuild project --vendor ../up
said "the vendor's name"
refused foothill-opbuild opp
said "there is no .cpp file in $scratch/opp/op_host"
echo '{"configurePresets": [' >project/CMakePresets.json
refused foothill-opbuild project
said "CMakePresets.json(2)"

refused ./installer --install-path=relative
said "must be an absolute path"
truncate -s -100 installer
refused ./installer
said "the package is damaged"
diff -r before opp

echo '[{"op": "Fine", "input_desc": [{"name": "x", "type": ["float7"]}]}]' >operator.json
refused msopgen gen -i operator.json -out generated
said operator.json '"float7" is not a type'
[ ! -e generated ]
