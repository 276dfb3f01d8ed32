import { Alert, Button } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, type Schema } from "../../api/client";
import { refresh } from "../../api/queryClient";
import { isUnfinished } from "../../jobs/jobs";
import { useOnSlide } from "../onSlide";

/** Screens the slide ahead of all others that wait. */
export function ScreenNow({ slide }: { slide: Schema<"Slide"> }) {
  const params = useOnSlide(slide);
  const start = useMutation({
    mutationFn: () => answer(api.POST("/api/studies/{study_id}/slides/{slide_id}/screening", { params })),
  });
  const { data: job = start.data } = useQuery({
    queryKey: ["job", start.data?.id],
    async queryFn() {
      const found = await answer(api.GET("/api/jobs/{job_id}", { params: { path: { job_id: start.data?.id ?? 0 } } }));
      if (!isUnfinished(found)) await refresh("results", "slide");
      return found;
    },
    enabled: start.isSuccess,
    refetchInterval: ({ state }) => (!state.data || isUnfinished(state.data)) && 700,
  });
  const isUnderWay = start.isPending || (!!job && isUnfinished(job));
  return (
    <div>
      <Button size="compact-xs" variant="subtle" disabled={isUnderWay} onClick={() => start.mutate()}>
        {isUnderWay ? "Screening…" : "Screen this slide now"}
      </Button>
      {job?.error && <Alert color="red">The screening failed.</Alert>}
    </div>
  );
}
