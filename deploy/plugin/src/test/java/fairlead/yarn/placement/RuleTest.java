package fairlead.yarn.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the decision cases that the Go package internal/bestfit also runs. */
class RuleTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final JsonNode file;

  RuleTest() throws IOException {
    file = MAPPER.readTree(RuleTest.class.getResource("/decision-cases.json"));
  }

  @TestFactory
  List<DynamicTest> decidesAsTheCasesExpect() {
    assertFalse(file.get("decisions").isEmpty());
    return mapAll(file.get("decisions"), c -> dynamicTest(c.get("name").asText(), () ->
        assertEquals(c.get("expected").asText(), decide(c).reason, c.get("name").asText())));
  }

  @TestFactory
  List<DynamicTest> updatesBiasesAsTheCasesExpect() {
    return mapAll(file.get("biases"), c -> dynamicTest(c.toString(), () -> assertEquals(c.get("expected").asDouble(),
        buildRule(c).updateBias(c.get("bias").asDouble(), c.get("relative_share").asDouble(), c.get("turnovers").asDouble()), 1e-9)));
  }

  private Decision decide(JsonNode testCase) {
    Rule.Node node = new Rule.Node();
    node.available = toVector(testCase.at("/node/available"));
    node.total = toVector(testCase.at("/node/total"));
    node.wait = testCase.at("/node/wait").asDouble();
    return buildRule(testCase).decide(toRequest(testCase.get("request")), node, new Rule.Alternatives() {
      @Override
      public List<Rule.Request> getRequests() {
        return mapAll(testCase.path("requests"), RuleTest::toRequest);
      }

      @Override
      public List<double[]> getAvailableResources() {
        return mapAll(testCase.path("nodes"), RuleTest::toVector);
      }
    });
  }

  private Rule buildRule(JsonNode testCase) {
    JsonNode rule = file.get("rule");
    Parameters parameters = Parameters.from(MAPPER.convertValue(rule.get("parameters"), new TypeReference<Map<String, Double>>() { }));
    return new Rule(parameters, toVector(rule.get("total")), mapAll(rule.get("shapes"), RuleTest::toVector),
        toVector((testCase.has("prices") ? testCase : rule).get("prices")), testCase.path("backlogged").asBoolean());
  }

  private static Rule.Request toRequest(JsonNode json) {
    Rule.Request request = new Rule.Request();
    request.size = toVector(json.get("size"));
    request.pending = json.path("pending").asInt();
    request.reserved = json.path("reserved").asInt();
    request.wait = json.path("wait").asDouble();
    request.relativeShare = json.path("relative_share").asDouble();
    request.bias = json.path("bias").asDouble();
    request.position = json.path("position").asInt();
    request.first = json.path("first").asBoolean();
    return request;
  }

  private static double[] toVector(JsonNode json) {
    return MAPPER.convertValue(json, double[].class);
  }

  private static <T> List<T> mapAll(JsonNode array, Function<JsonNode, T> function) {
    List<T> results = new ArrayList<>();
    array.forEach(element -> results.add(function.apply(element)));
    return results;
  }
}
