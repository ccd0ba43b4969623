import numpy as np
from onnx import TensorProto, helper, numpy_helper

from leafsight.modelfile.quantising import quantised
from leafsight.modelfile.session import open_session


def test_a_small_head_stays_float_and_the_answer_holds():
    random = np.random.default_rng(0)
    trunk, head, x = (
        random.normal(size=shape).astype(np.float32) for shape in ((256, 256), (256, 2), (1, 256))
    )
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["x", "a"], ["h"], "trunk"),
            helper.make_node("MatMul", ["h", "b"], ["y"], "head"),
        ],
        "two products",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 256])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 2])],
        [numpy_helper.from_array(trunk, "a"), numpy_helper.from_array(head, "b")],
    )
    model = quantised(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10))
    assert [node.name for node in model.graph.node if node.op_type == "MatMul"] == ["head"]
    assert "MatMulInteger" in {node.op_type for node in model.graph.node}
    (answer,) = open_session(model.SerializeToString()).run(None, {"x": x})
    np.testing.assert_allclose(answer, x @ trunk @ head, atol=15)
