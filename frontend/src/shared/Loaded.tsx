import { Alert, Button, Center, Loader } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

/** A query's content, or else a spinner or its error. */
export function Loaded<Data>({
  query,
  frame = (waiting) => waiting,
  children,
}: {
  query: Pick<UseQueryResult<Data>, "data" | "error"> & { refetch: () => unknown };
  /** Around the spinner or the error, where the content brings its own page. */
  frame?: (waiting: ReactNode) => ReactNode;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  if (query.error)
    return frame(
      <Alert color="red" m="md" title={query.error.message}>
        <Button size="xs" variant="default" onClick={() => void query.refetch()}>
          Try again
        </Button>
      </Alert>,
    );
  return frame(
    <Center p="xl">
      <Loader size="sm" aria-label="Loading" />
    </Center>,
  );
}
