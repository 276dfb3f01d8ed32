import { Pagination, type PaginationProps } from "@mantine/core";

/** Buttons for the pages of a list, where it has several. */
export function Pages({ items, aPage, ...props }: Omit<PaginationProps, "total"> & { items: number; aPage: number }) {
  return <Pagination total={Math.ceil(items / aPage)} hideWithOnePage {...props} />;
}
