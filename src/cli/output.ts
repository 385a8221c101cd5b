/** For a command that only prints: its reader may stop early, as `head` does. */
export function endWithReader(): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") process.exit(0);
    console.error(`Cannot write the output: ${error.message}`);
    process.exit(1);
  });
}
