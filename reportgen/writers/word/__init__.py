"""The parts of report.docx, which document.py puts together."""
