"""What pages show of the docs. All of it is rebuilt from git."""

from django.db import models

from triage.models.visibility import visible_places


class VisibleSectionManager(models.Manager["Section"]):
    """Leaves out the docs that the current reader may not see."""

    def get_queryset(self) -> models.QuerySet["Section"]:
        return super().get_queryset().filter(visible_places())


class Section(models.Model):
    """A section of a source's docs at the tip of its branch."""

    repo = models.CharField(max_length=200)  # as the sources file names it
    commit = models.CharField(max_length=64)
    path = models.TextField()
    heading = models.TextField()  # the heading path, as in `Place.section`
    anchor = models.TextField(blank=True)
    start_line = models.IntegerField()
    end_line = models.IntegerField()

    objects = VisibleSectionManager()

    class Meta:
        indexes = [models.Index(fields=["repo", "path", "start_line"], name="section_place")]


class Passage(models.Model):
    """The lines of a place, found by `Place.passage_key`, or those that a fix changed, found by `text_fix_key`."""

    key = models.CharField(max_length=32, primary_key=True)
    text = models.TextField()
    context = models.JSONField(null=True)  # a `PassageContext`; null until the job has read it
    published_url = models.TextField(blank=True)
    changed_commit = models.CharField(max_length=64, blank=True)
    changed_subject = models.TextField(blank=True)
    changed_by = models.TextField(blank=True)
    changed_at = models.DateTimeField(null=True)
    ask = models.JSONField(default=list)  # [{"name": ..., "reason": ...}]


class MirrorState(models.Model):
    """What the analysis was last told of a mirror. It is kept here so that a killed update still gets announced."""

    repo = models.CharField(max_length=200, primary_key=True)  # as the sources file names it
    tip = models.CharField(max_length=64)
    docs_stamp = models.CharField(max_length=64)
