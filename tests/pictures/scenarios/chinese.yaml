name: 发布公告的写作与审核
input: 请为我们的新产品写一篇发布公告，要求语言简洁，突出离线使用、多设备同步和隐私保护三个特点，并在结尾给出下载方式。
tools:
  搜索: {returns: 找到了三篇相关文章。, tokens: 800, latency: 1.5s}
agents:
  研究员:
    prompt: 你是一名研究员，负责收集资料。
    policy:
      - call: {name: 搜索, input: 笔记应用的竞争对手}
      - say: 竞争对手都不支持离线使用，这是我们最大的优势。
  编辑部:
    agents:
      撰稿人:
        policy: [{say: 初稿：没有网络，也能随时记录。, tokens: 500}]
      校对:
        model: none
        policy: [{say: 没有错别字。}]
  负责最终审核与发布的总编辑:
    view: last
    policy: [{say: 同意发布。}]
