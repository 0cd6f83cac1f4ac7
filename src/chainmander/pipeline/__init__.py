"""What Snakemake jobs share: logs, records of what each result was made from, checks."""
