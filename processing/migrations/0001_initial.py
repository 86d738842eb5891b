import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('collector', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ClipStats',
            fields=[
                ('clip', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='stats', serialize=False, to='collector.clip')),
                ('views', models.PositiveIntegerField(default=0, help_text='The counted views behind `reliability`.')),
                ('reliability', models.FloatField(help_text='Split-half CC with the Spearman–Brown correction.', null=True)),
            ],
            options={
                'verbose_name_plural': 'clip stats',
            },
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='verdict', serialize=False, to='collector.session')),
                ('status', models.CharField(choices=[('usable', 'Usable'), ('pending', 'Pending'), ('excluded', 'Excluded')], max_length=8)),
                ('codes', models.JSONField(default=list, help_text='Keys of `processing.core.quality_reasons.REASONS`.')),
                ('reasons', models.JSONField(default=list, help_text='One plain sentence for each code.')),
                ('scores', models.JSONField(default=dict, help_text='By the keys of `processing.core.quality_reasons.SCORES`.')),
                ('doubt', models.FloatField(default=0, help_text='From 0, a clear case, to 1, right at a threshold.')),
                ('payable', models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name='ViewScore',
            fields=[
                ('view', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='score', serialize=False, to='collector.view')),
                ('path', models.BinaryField(help_text='The track at a low rate, so that scoring a clip decodes no track twice.')),
                ('movement', models.FloatField(help_text='Cursor movements a second. Empty for eye data.', null=True)),
                ('outside', models.FloatField(help_text='Share of the time outside the picture.')),
                ('agreement', models.FloatField(help_text='With the other viewers: 0 is chance, 1 is typical.', null=True)),
                ('truth', models.FloatField(help_text="Likewise, with the clip's truth.", null=True)),
                ('copy_of', models.BigIntegerField(help_text='The earlier session that has the same track.', null=True)),
                ('flaw', models.CharField(blank=True, help_text='Why the view is dropped: a key of `FLAWS`.', max_length=16)),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='decision', serialize=False, to='collector.session')),
                ('use', models.BooleanField(null=True)),
                ('pay', models.BooleanField(null=True)),
                ('why', models.TextField(blank=True)),
                ('at', models.DateTimeField(auto_now=True)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('task', models.CharField(max_length=200)),
                ('target', models.BigIntegerField()),
                ('label', models.CharField(max_length=300)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='queued', max_length=7)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('runner', models.CharField(blank=True, max_length=16)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('sent_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='collector.study')),
            ],
            options={
                'indexes': [models.Index(fields=['state', 'due_at'], name='due_jobs')],
                'constraints': [models.UniqueConstraint(fields=('task', 'target'), name='one_job_per_target')],
            },
        ),
    ]
