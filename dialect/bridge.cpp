// Adapts C tables to MLIR's classes. It knows no op and holds no compiler logic.
#include "dialect/bridge.h"

#include <llvm/Support/MemoryBuffer.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h>
#include <mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h>
#include <mlir/Conversion/MathToLLVM/MathToLLVM.h>
#include <mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h>
#include <mlir/Dialect/Func/Extensions/InlinerExtension.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/InliningUtils.h>

#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/ControlFlow.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/LLVM.h>
#include <mlir-c/Dialect/Linalg.h>
#include <mlir-c/Dialect/Math.h>
#include <mlir-c/Dialect/SCF.h>
#include <mlir-c/Dialect/Tensor.h>
#include <mlir-c/Dialect/Vector.h>
#include <mlir-c/Transforms.h>

using namespace mlir;

namespace {

ParseResult parseRegions(OpAsmParser &parser, OperationState &state) {
  while (succeeded(parser.parseOptionalLParen())) {
    SmallVector<OpAsmParser::Argument> arguments;
    if (parser.parseArgumentList(arguments, OpAsmParser::Delimiter::None, /*allowType=*/true) ||
        parser.parseRParen() || parser.parseRegion(*state.addRegion(), arguments))
      return failure();
  }
  return success();
}

ParseResult parseOp(OpAsmParser &parser, OperationState &state, bool hasResult) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  Type type;
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseOperandList(operands) || parseRegions(parser, state) ||
      parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type))
    return failure();
  if (auto function = dyn_cast<FunctionType>(type)) {
    state.addTypes(function.getResults());
    return parser.resolveOperands(operands, function.getInputs(), start, state.operands);
  }
  if (hasResult)
    state.addTypes(type);
  return parser.resolveOperands(operands, type, state.operands);
}

void printOp(Operation *op, OpAsmPrinter &printer, bool hasResult) {
  if (op->getNumOperands())
    printer << ' ' << op->getOperands();
  for (Region &region : op->getRegions()) {
    printer << " (";
    if (!region.empty())
      llvm::interleaveComma(region.getArguments(), printer,
                            [&](BlockArgument argument) { printer.printRegionArgument(argument); });
    printer << ") ";
    printer.printRegion(region, /*printEntryBlockArgs=*/false);
  }
  printer.printOptionalAttrDict(op->getAttrs());
  printer << " : ";
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  if (op->getNumResults() == (hasResult ? 1 : 0) && !types.empty() && llvm::all_equal(types))
    printer << types.front();
  else
    printer.printFunctionalType(op);
}

// An op whose attributes all live in its dictionary, so it has no properties.
struct TableOp final : OperationName::Impl {
  const bridge_dialect *table;
  bridge_op op;

  TableOp(Dialect *owner, TypeID id, const bridge_dialect *table, bridge_op op);

  static const TableOp &of(Operation *op) {
    return *static_cast<const TableOp *>(op->getName().getAsOpaquePointer());
  }
  bool hasResult() const { return !op.terminator && !op.no_results; }

  bool hasTrait(TypeID id) final {
    return id == TypeID::get<OpTrait::HasRecursiveMemoryEffects>() ||
           (op.terminator && id == TypeID::get<OpTrait::IsTerminator>());
  }
  OperationName::ParseAssemblyFn getParseAssemblyFn() final {
    return [this](OpAsmParser &parser, OperationState &state) {
      return parseOp(parser, state, hasResult());
    };
  }
  void printAssembly(Operation *operation, OpAsmPrinter &printer, StringRef) final {
    printer << getName().getValue();
    printOp(operation, printer, hasResult());
  }
  LogicalResult verifyInvariants(Operation *operation) final {
    if (failed(OpTrait::impl::verifyZeroSuccessors(operation)))
      return failure();
    return op.terminator ? OpTrait::impl::verifyIsTerminator(operation) : success();
  }
  LogicalResult verifyRegionInvariants(Operation *operation) final {
    return success(table->verify(wrap(operation), op.definition));
  }

  LogicalResult foldHook(Operation *, ArrayRef<Attribute>, SmallVectorImpl<OpFoldResult> &) final {
    return failure();
  }
  void getCanonicalizationPatterns(RewritePatternSet &, MLIRContext *) final {}
  void populateDefaultAttrs(const OperationName &, NamedAttrList &) final {}
  std::optional<Attribute> getInherentAttr(Operation *, StringRef) final { return std::nullopt; }
  void setInherentAttr(Operation *, StringAttr, Attribute) final {}
  void populateInherentAttrs(Operation *, NamedAttrList &) final {}
  LogicalResult verifyInherentAttrs(OperationName, NamedAttrList &,
                                    function_ref<InFlightDiagnostic()>) final {
    return success();
  }
  int getOpPropertyByteSize() final { return 0; }
  void initProperties(OperationName, OpaqueProperties, OpaqueProperties) final {}
  void deleteProperties(OpaqueProperties) final {}
  void populateDefaultProperties(OperationName, OpaqueProperties) final {}
  LogicalResult setPropertiesFromAttr(OperationName, OpaqueProperties, Attribute,
                                      function_ref<InFlightDiagnostic()> emitError) final {
    return emitError() << "this op has no properties";
  }
  Attribute getPropertiesAsAttr(Operation *) final { return {}; }
  void copyProperties(OpaqueProperties, OpaqueProperties) final {}
  bool compareProperties(OpaqueProperties, OpaqueProperties) final { return true; }
  llvm::hash_code hashProperties(OpaqueProperties) final { return {}; }
};

struct Effects : MemoryEffectOpInterface::FallbackModel<Effects> {
  static void getEffects(Operation *op, SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
    if (TableOp::of(op).op.effects)
      effects.emplace_back(MemoryEffects::Write::get());
  }
};

struct Speculatability : ConditionallySpeculatable::FallbackModel<Speculatability> {
  static Speculation::Speculatability getSpeculatability(Operation *op) {
    return TableOp::of(op).op.effects ? Speculation::NotSpeculatable
                                      : Speculation::RecursivelySpeculatable;
  }
};

TableOp::TableOp(Dialect *owner, TypeID id, const bridge_dialect *table, bridge_op op)
    : Impl(StringAttr::get(owner->getContext(), Twine(table->name) + "." + op.name), owner, id, {}),
      table(table), op(op) {
  interfaceMap.insertModels<Effects, Speculatability>();
}

struct AlwaysInline : DialectInlinerInterface {
  explicit AlwaysInline(Dialect *dialect) : DialectInlinerInterface(dialect) {}
  using DialectInlinerInterface::isLegalToInline;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final { return true; }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final { return true; }
};

// The address of a C record serves as its identity.
TypeID identityOf(const void *record) {
  return TypeID::getFromOpaquePointer(record);
}

struct TableDialect : Dialect {
  TypeIDAllocator opIds;
  int opCount = 0;

  TableDialect(MLIRContext *context, const bridge_dialect *table)
      : Dialect(table->name, context, identityOf(table)) {
    addInterfaces<AlwaysInline>();
    addNewOps(table);
  }

  void addNewOps(const bridge_dialect *table) {
    for (bridge_op op{}; table->describe(opCount, &op); opCount++, op = {})
      RegisteredOperationName::insert(std::make_unique<TableOp>(this, opIds.allocate(), table, op),
                                      {});
  }
};

struct TablePass : OperationPass<ModuleOp> {
  bridge_pass pass;
  std::string options;

  explicit TablePass(bridge_pass pass) : OperationPass(identityOf(pass.definition)), pass(pass) {}

  StringRef getName() const final { return pass.name; }
  StringRef getArgument() const final { return pass.name; }
  StringRef getDescription() const final { return pass.summary; }
  LogicalResult initializeOptions(StringRef text,
                                  function_ref<LogicalResult(const Twine &)>) final {
    options = text.str();
    return success();
  }

protected:
  std::unique_ptr<Pass> clonePass() const final { return std::make_unique<TablePass>(*this); }
  void runOnOperation() final {
    if (!pass.run(pass.definition, wrap(getOperation().getOperation()), options.c_str()))
      signalPassFailure();
  }
};

} // namespace

void bridge_insert_upstream(MlirDialectRegistry registry) {
  for (auto handle :
       {mlirGetDialectHandle__arith__, mlirGetDialectHandle__cf__, mlirGetDialectHandle__func__,
        mlirGetDialectHandle__linalg__, mlirGetDialectHandle__llvm__, mlirGetDialectHandle__math__,
        mlirGetDialectHandle__scf__, mlirGetDialectHandle__tensor__,
        mlirGetDialectHandle__vector__})
    mlirDialectHandleInsertDialect(handle(), registry);
  DialectRegistry &dialects = *unwrap(registry);
  func::registerInlinerExtension(dialects);
  arith::registerConvertArithToLLVMInterface(dialects);
  cf::registerConvertControlFlowToLLVMInterface(dialects);
  registerConvertFuncToLLVMInterface(dialects);
  registerConvertMathToLLVMInterface(dialects);
  vector::registerConvertVectorToLLVMInterface(dialects);
  registerBuiltinDialectTranslation(dialects);
  registerLLVMDialectTranslation(dialects);
}

void bridge_insert_dialect(MlirDialectRegistry registry, const bridge_dialect *dialect) {
  unwrap(registry)->insert(identityOf(dialect), dialect->name, [dialect](MLIRContext *context) {
    return context->getOrLoadDialect(dialect->name, identityOf(dialect), [&] {
      return std::make_unique<TableDialect>(context, dialect);
    });
  });
}

void bridge_update_dialect(MlirContext context, const bridge_dialect *dialect) {
  static_cast<TableDialect *>(unwrap(context)->getLoadedDialect(dialect->name))->addNewOps(dialect);
}

const void *bridge_definition(MlirOperation op, const bridge_dialect *dialect) {
  Operation *operation = unwrap(op);
  if (!operation || !operation->isRegistered() ||
      operation->getDialect()->getTypeID() != identityOf(dialect))
    return nullptr;
  return TableOp::of(operation).op.definition;
}

MlirOperation bridge_parse(MlirContext context, MlirStringRef source, const char *name) {
  return wrap(
      parseSourceString<ModuleOp>(unwrap(source), unwrap(context), name).release().getOperation());
}

void bridge_register_pass(bridge_pass pass) {
  registerPass([pass] { return std::make_unique<TablePass>(pass); });
}

int bridge_opt_main(int argc, char **argv, const char *title, MlirDialectRegistry registry,
                    const char *(*admit)(const char *text, const char **refusal)) {
  mlirRegisterTransformsPasses();
  // A pass in C cannot say which dialects it creates, so each context loads them all.
  unwrap(registry)->addExtension(
      +[](MLIRContext *context, BuiltinDialect *) { context->loadAllAvailableDialects(); });
  std::unique_ptr<DialectRegistry> owned(unwrap(registry));
  auto [from, to] = registerAndParseCLIOptions(argc, argv, title, *owned);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, from, to, *owned));

  auto fail = [](const std::string &message) {
    llvm::errs() << message << '\n';
    return EXIT_FAILURE;
  };
  std::string error, result;
  auto input = openInputFile(from, &error);
  if (!input)
    return fail(error);
  const char *refusal, *start = admit(input->getBufferStart(), &refusal);
  if (!start)
    return fail(from + ": error: " + refusal);
  auto program = llvm::MemoryBuffer::getMemBuffer(StringRef(start, input->getBufferEnd() - start),
                                                  input->getBufferIdentifier());
  llvm::raw_string_ostream stream(result);
  if (failed(MlirOptMain(stream, std::move(program), *owned, config)))
    return EXIT_FAILURE;

  // Only now, so that an error leaves an existing file as it was: it may be the input.
  std::error_code code;
  llvm::raw_fd_ostream output(to, code);
  if (!code) {
    (output << result).flush();
    code = output.error();
    output.clear_error();
  }
  return code ? fail("error: cannot write " + to + ": " + code.message()) : EXIT_SUCCESS;
}
