import { Badge } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, type Schema } from "../api/client";
import { queryClient, refresh } from "../api/queryClient";

export type Finding = Schema<"Finding">;

export const aboutResult = ({ id }: { id: number }) => ({ params: { path: { result_id: id } } });

/** A result's findings, and a way to decide on each that shows at once. */
export function useFindings(result: Schema<"Result">) {
  const queryKey = ["findings", result.id];
  const query = useQuery({
    queryKey,
    queryFn: () => answer(api.GET("/api/results/{result_id}/findings", aboutResult(result))),
    refetchOnWindowFocus: false,
  });
  const deciding = useMutation({
    scope: { id: "verdicts" }, // in the order in which the keys were pressed
    mutationFn: ([finding, body]: [Finding, Schema<"VerdictRequest">]) =>
      api.PUT("/api/findings/{finding_id}/verdict", { params: { path: { finding_id: finding.id } }, body }),
    onSuccess: (_, [, { as_outline }]) => as_outline && refresh("annotations"),
    onError: () => queryClient.invalidateQueries({ queryKey }),
  });
  function decide(finding: Finding, verdict: Finding["verdict"], as_outline = false) {
    queryClient.setQueryData<Finding[]>(queryKey, (all) =>
      all?.map((each) => (each.id === finding.id ? { ...each, verdict } : each)),
    );
    deciding.mutate([finding, { verdict, as_outline }]);
  }
  return { query, decide };
}

export function VerdictBadge({ verdict }: Pick<Finding, "verdict">) {
  return verdict === "confirmed" ? (
    <Badge color="red">Confirmed</Badge>
  ) : (
    verdict === "dismissed" && <Badge color="gray">Dismissed</Badge>
  );
}
